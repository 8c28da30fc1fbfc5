CREATE DATABASE /*!32312 IF NOT EXISTS*/ `shop` /*!40100 DEFAULT CHARACTER SET utf8mb4 */;
USE `shop`;
CREATE TABLE `a` (
 `id` int NOT NULL /*!80023 INVISIBLE */, `s` set('a','b') DEFAULT NULL, `p` point NOT NULL /*!80003 SRID 4326 */,
 `u` timestamp NULL DEFAULT NULL ON UPDATE CURRENT_TIMESTAMP COMMENT 'it''s \'q\'', n national varchar(10), d double precision(8,2), l long varchar,
 c char(3) CHARACTER SET latin1 COLLATE latin1_bin, b bit(1) DEFAULT b'0', e enum("x","y") comment "dq",
 UNIQUE KEY `u` (`id`) USING BTREE COMMENT 'idx', KEY `f` ((lower(`s`))), FULLTEXT KEY `ft` (`c`) /*!50100 WITH PARSER `ngram` */ , SPATIAL KEY (`p`),
 PRIMARY KEY USING BTREE (id), KEY USING BTREE (c), UNIQUE `un` (n), KEY primary_idx (n), INDEX `unique` (d), KEY comment (n), KEY options (n), KEY identity (n), KEY visible (b)
) ENGINE=InnoDB COMMENT='t' /*!50100 PARTITION BY RANGE (id) (PARTITION p0 VALUES LESS THAN (5) COMMENT = 'part' ENGINE = InnoDB) */;
/*!50001 CREATE TABLE `v` (`id` tinyint NOT NULL) ENGINE=MyISAM */;
CREATE TABLE IF NOT EXISTS `standin` (`id` int(11));
DROP TABLE IF EXISTS `standin`;
CREATE ALGORITHM=UNDEFINED DEFINER=`root`@`localhost` SQL SECURITY DEFINER VIEW `standin` AS select 1 AS `id` ;
DELIMITER $$
CREATE DEFINER=`root`@`%` PROCEDURE `p` (IN a INT)  BEGIN
CREATE TABLE ghost (a int);
END$$
CREATE TRIGGER `t` BEFORE INSERT ON `a` FOR EACH ROW SET NEW.c = 'x'
$$
DELIMITER ;
CREATE TABLE IF NOT EXISTS `shop`.`wb` (
  `id` INT NOT NULL, `a_id` INT NOT NULL,
  PRIMARY KEY (`id`),
  INDEX `fk_idx` (`a_id` ASC) VISIBLE,
  CONSTRAINT `fk` FOREIGN KEY (`a_id`) REFERENCES `shop`.`a` (`id`) ON DELETE NO ACTION ON UPDATE NO ACTION
)
ENGINE = InnoDB
COMMENT = 'wb';
ALTER TABLE wb ADD INDEX (a_id), ADD KEY k (id), ADD FULLTEXT (id), ALGORITHM=INPLACE, LOCK=NONE;
ALTER TABLE wb ADD x int, CONVERT TO CHARACTER SET utf8mb4;
ALTER TABLE wb ADD y int, CHARACTER SET utf8, DEFAULT CHARSET utf8, ENGINE InnoDB;
ALTER TABLE wb MODIFY `id` int(11) NOT NULL AUTO_INCREMENT, AUTO_INCREMENT=5;
ALTER TABLE wb ADD z int, ALGORITHM INSTANT, FORCE;
ALTER TABLE wb ADD w int, COLLATE utf8_bin;
