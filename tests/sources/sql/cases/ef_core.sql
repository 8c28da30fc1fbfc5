IF OBJECT_ID(N'[History]') IS NULL
BEGIN
    CREATE TABLE [History] ([Id] nvarchar(150) NOT NULL, [Note] nvarchar(9) NULL, CONSTRAINT [PK_History] PRIMARY KEY ([Id]));
END;
GO
DECLARE @defaultSchema AS sysname;
SET @defaultSchema = SCHEMA_NAME();
DECLARE @description AS sql_variant;
SET @description = N'What was applied';
EXEC sp_addextendedproperty 'MS_Description', @description, 'SCHEMA', @defaultSchema, 'TABLE', N'History';
SET @description = N'Its name';
EXEC sp_addextendedproperty 'MS_Description', @description, 'SCHEMA', @defaultSchema, 'TABLE', N'History', 'COLUMN', N'Id';
IF @var0 IS NOT NULL EXEC(N'ALTER TABLE [History] DROP CONSTRAINT [' + @var0 + '];');
ALTER TABLE [History] DROP COLUMN [Note];
GO
