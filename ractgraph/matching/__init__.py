"""From a Problem to an Outcome, by any of the methods. Nothing here knows of Neo4j."""
