<?xml version="1.0" encoding="UTF-8"?>
<!-- Copied into the local server's conf folder at every start. -->
<Configuration status="OFF" packages="org.neo4j.logging.log4j">
  <Appenders>
    <RollingRandomAccessFile name="DebugLog"
        fileName="${config:server.directories.logs}/debug.log"
        filePattern="$${config:server.directories.logs}/debug.log.%i">
      <Neo4jDebugLogLayout pattern="%d{ISO8601} %-5p [%c{1.}] %m%n"/>
      <SizeBasedTriggeringPolicy size="5 MB"/>
      <DefaultRolloverStrategy max="1"/>
    </RollingRandomAccessFile>
    <!-- The server stays up when its database fails. That this file exists tells ractgraph so. -->
    <File name="Faults" fileName="${config:server.directories.logs}/faults.log" createOnDemand="true">
      <PatternLayout pattern="%m%n%ex"/>
    </File>
  </Appenders>
  <Loggers>
    <Logger name="org.neo4j.monitoring.DatabaseHealth">
      <AppenderRef ref="Faults" level="ERROR"/>
    </Logger>
    <Logger name="org.neo4j.dbms.database.DatabaseLifecycles">
      <AppenderRef ref="Faults" level="ERROR"/>
    </Logger>
    <Root level="INFO">
      <AppenderRef ref="DebugLog"/>
    </Root>
  </Loggers>
</Configuration>
