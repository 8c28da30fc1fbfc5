CREATE TABLE /*_*/actor (
  actor_id BIGINT UNSIGNED AUTO_INCREMENT NOT NULL,
  actor_name VARBINARY(255) NOT NULL,
  UNIQUE INDEX actor_name (actor_name),
  INDEX x (actor_name(10), actor_id),
  PRIMARY KEY(actor_id)
) /*$wgDBTableOptions*/;
CREATE TABLE /*$wgDBprefix*/page (page_id int unsigned NOT NULL PRIMARY KEY AUTO_INCREMENT, t varchar(255) binary NOT NULL) /*$wgDBTableOptions*/;
CREATE UNIQUE INDEX /*i*/name_title ON /*_*/page (t);
CREATE TABLE IF NOT EXISTS `#__users` (`id` int NOT NULL, KEY `i` (`id`)) ENGINE=InnoDB;
CREATE TABLE #__bare (id int, x int);
CREATE TABLE {$wpdb->prefix}orders (id int, b int);
CREATE TABLE %PREFIX%things (id int, b int);
CREATE TABLE %%TBL-PREFIX%%things2 (id int, b int);
CREATE TABLE {PREFIX}x (id int);
CREATE TABLE PREFIX_w (id int) ENGINE=ENGINE_TYPE;
CREATE TABLE 2fa_codes (id int, 3d_url text);
