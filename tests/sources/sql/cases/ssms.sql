USE [Yard]
GO
CREATE TYPE [dbo].[Ids] AS TABLE([Id] [int] NOT NULL)
GO
IF NOT EXISTS (SELECT * FROM sys.objects WHERE object_id = OBJECT_ID(N'[dbo].[Boat''s]'))
BEGIN
CREATE TABLE [dbo].[Boat's](
	[Id] [int] IDENTITY(1,1) NOT NULL,
	[Name]]x] [nvarchar](max) NULL,
	[2019] [decimal](9, 2) NULL,
	[Built] [datetime2](7) NOT NULL,
	[Twice]  AS ([2019]*(2)) PERSISTED,
	INDEX ix NONCLUSTERED ([Built]),
 CONSTRAINT [PK_Boat] PRIMARY KEY CLUSTERED ([Id] ASC) WITH (PAD_INDEX = OFF) ON [PRIMARY],
) ON [PRIMARY]
END
GO
CREATE TABLE Berth (No int NOT NULL, BoatId int NULL, Old int, Older int)
ALTER TABLE Berth ADD Depth real NULL, Width real CONSTRAINT DF_W DEFAULT ((0))
ALTER TABLE Berth DROP COLUMN Old, Older
IF 1 = 1 ALTER TABLE Berth ALTER COLUMN Depth float NOT NULL
PRINT 'done'
SET IDENTITY_INSERT [dbo].[Boat's] ON
INSERT [dbo].[Boat's] ([Id], [Name]]x], [2019], [Built]) VALUES (1, N'C:\', CAST(-1.50 AS Decimal(9, 2)), CAST(N'2020-01-02T00:00:00' AS DateTime2))
INSERT [dbo].[Boat's] VALUES (N'a' + CHAR(33), $2.5, CONVERT(datetime2, '2021-03-04', 120))
GO 2
ALTER TABLE [dbo].[Boat's] ADD  CONSTRAINT [DF]  DEFAULT (getdate()) FOR [Built]
GO
ALTER TABLE [dbo].[Berth]  WITH NOCHECK ADD FOREIGN KEY([BoatId]) REFERENCES [dbo].[Boat's] ([Id]) ON UPDATE CASCADE ON DELETE SET NULL
ALTER TABLE [dbo].[Berth] NOCHECK CONSTRAINT ALL
GO
CREATE UNIQUE NONCLUSTERED INDEX [IX] ON [dbo].[Berth] ([BoatId] ASC) WHERE ([BoatId] IS NOT NULL) WITH (ONLINE = OFF) ON [PRIMARY]
GO
CREATE OR ALTER PROC dbo.P AS SELECT 1; CREATE TABLE Phantom (x int); INSERT Berth VALUES (1, 1, 1, 1)
GO
CREATE TABLE #t (x int) INSERT #t VALUES (1)
EXEC sp_rename N'[dbo].[Berth].[No]', N'Number', 'COLUMN'
EXECUTE sp_rename N'dbo.Berth', N'Mooring', 'OBJECT'
EXEC(N'ALTER TABLE Mooring ADD CONSTRAINT PK_M PRIMARY KEY (Number)')
EXEC sys.sp_addextendedproperty @name=N'MS_Description', @value=N'Metres' , @level0type=N'SCHEMA',@level0name=N'dbo', @level1type=N'TABLE',@level1name=N'Mooring', @level2type=N'COLUMN',@level2name=N'Depth'
SELECT Number, Depth AS D INTO dbo.Copy FROM Mooring
GRANT CREATE TABLE TO someone
GO
ALTER SCHEMA old TRANSFER dbo.Copy
GO
