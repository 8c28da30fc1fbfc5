/*M!999999\- enable the sandbox mode */
-- MariaDB dump 10.19
/*!40101 SET NAMES utf8mb4 */;
CREATE DATABASE /*!32312 IF NOT EXISTS*/ `mill` /*!40100 DEFAULT CHARACTER SET utf8mb4 */;
USE `mill`;
DROP TABLE IF EXISTS `sack`;
CREATE TABLE `sack` (
  `id` int(10) unsigned NOT NULL AUTO_INCREMENT,
  `grain_id` int DEFAULT NULL,
  `key` varchar(20) CHARACTER SET latin1 COLLATE latin1_bin NOT NULL DEFAULT '' COMMENT 'It\'s a label',
  `state` enum('full','it''s, empty') NOT NULL,
  `seal` varbinary(8),
  `seen` timestamp NULL DEFAULT current_timestamp() ON UPDATE current_timestamp(),
  PRIMARY KEY (`id`) USING BTREE,
  UNIQUE KEY `pair` (`grain_id`,`key`(10)),
  KEY `by_state` (`state`),
  FULLTEXT KEY `words` (`key`),
  CONSTRAINT `fk` FOREIGN KEY (`grain_id`) REFERENCES `grain` (`id`) ON DELETE SET NULL,
  CONSTRAINT `ck` CHECK (`id` > 0)
) ENGINE=InnoDB COMMENT='Sacks' /*!50100 PARTITION BY HASH (`id`) PARTITIONS 2 */;
LOCK TABLES `sack` WRITE;
INSERT INTO `sack` VALUES
(1,1,'C:\\','full',_binary 'a\'),(b',NULL),
(2,NULL,'a \"b\"); -- c','it\'s, empty',0x00FF,'2024-01-02 03:04:05');
UNLOCK TABLES;
DELIMITER ;;
/*!50003 CREATE*/ /*!50017 DEFINER=`root`@`%`*/ /*!50003 TRIGGER `t` AFTER INSERT ON `sack` FOR EACH ROW BEGIN
  /* a note */ INSERT INTO grain VALUES (NEW.id, 'phantom');
END */;;
CREATE DEFINER=`root`@`localhost` PROCEDURE `p`() BEGIN CREATE TABLE phantom (x int); END ;;
DELIMITER ;
/*!50001 CREATE TABLE `a_view` (`id` tinyint NOT NULL) ENGINE=MyISAM */;
CREATE TABLE `grain` (`id` int NOT NULL, `name` text, PRIMARY KEY (`id`));
REPLACE INTO `grain` (`name`, `id`) VALUES ('rye',1);
USE `shop`;
DROP TABLE IF EXISTS `grain`;
CREATE TABLE `grain` LIKE `mill`.`grain`;
