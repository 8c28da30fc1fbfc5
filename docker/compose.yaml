# export NEO4J_PASSWORD=...
# docker compose -f docker/compose.yaml run --rm ractgraph demo
name: ractgraph

services:
  neo4j:
    image: neo4j:5.26-community
    ports:
      - 127.0.0.1:7474:7474
      - 127.0.0.1:7687:7687
    environment:
      NEO4J_AUTH: neo4j/${NEO4J_PASSWORD:?set it to a password of 8 characters or more}
      NEO4J_server_default__advertised__address: 127.0.0.1
      NEO4J_server_memory_heap_max__size: ${RACTGRAPH_NEO4J_HEAP:-4g}
      NEO4J_db_checkpoint: VOLUME
      NEO4J_db_checkpoint_interval_volume: 256m
      NEO4J_db_tx__log_rotation_retention__policy: keep_none
      NEO4J_db_lock_acquisition_timeout: 30s
      NEO4J_dbms_usage__report_enabled: "false"
      NEO4J_client_allow__telemetry: "false"
      # A test keeps these two equal to the local server's.
      NEO4J_dbms_security_http__static__content__security__policy__header: >-
        default-src 'self'; script-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self'
        data:; object-src 'none'; frame-ancestors 'none'; connect-src 'self' ws://127.0.0.1:7687
        ws://localhost:7687
      NEO4J_browser_post__connect__cmd: >-
        config {"autoComplete": false};
        style {"node.Ractgraph": {"color": "#DDDDDD", "border-color": "#999999", "text-color-internal": "#1A1A1A", "diameter": "50px", "font-size": "7px", "caption": "{name}"},
        "node.Schema": {"color": "#C9A7E0", "border-color": "#8E5BB3", "text-color-internal": "#1A1A1A", "diameter": "100px", "font-size": "7px", "caption": "{name}"},
        "node.Table": {"color": "#F7B267", "border-color": "#D17F1F", "text-color-internal": "#1A1A1A", "diameter": "90px", "font-size": "7px", "caption": "{name}"},
        "node.Column": {"color": "#A8D8F0", "border-color": "#4A9CC7", "text-color-internal": "#1A1A1A", "diameter": "80px", "font-size": "7px", "caption": "{name}"},
        "node.Run": {"color": "#F4E285", "border-color": "#BFA62E", "text-color-internal": "#1A1A1A", "diameter": "60px", "font-size": "7px", "caption": "{name}"},
        "node.Decision": {"color": "#F4A6B0", "border-color": "#C9566A", "text-color-internal": "#1A1A1A", "diameter": "60px", "font-size": "7px", "caption": "{name}"},
        "relationship.HAS_TABLE": {"color": "#C8CCD2", "shaft-width": "1px", "font-size": "5px", "caption": " "},
        "relationship.HAS_COLUMN": {"color": "#C8CCD2", "shaft-width": "1px", "font-size": "5px", "caption": " "},
        "relationship.REFERENCES": {"color": "#7D848E", "shaft-width": "1px", "font-size": "5px", "caption": " "},
        "relationship.PREDICTED_TABLE": {"color": "#D17F1F", "caption": "{score}"},
        "relationship.CANDIDATE": {"color": "#4A9CC7", "caption": "{score}"},
        "relationship.MATCHES": {"color": "#2E9E5B", "shaft-width": "3px", "caption": "{score}"}}
    volumes:
      - graph:/data
    healthcheck:
      test: [CMD, wget, --quiet, --spider, "http://127.0.0.1:7474"]
      interval: 2s
      start_period: 2m

  ractgraph:
    build:
      context: ..
      dockerfile: docker/Dockerfile
    # Started by `run`, not by `up`.
    profiles: [command]
    depends_on:
      neo4j:
        condition: service_healthy
    # Neo4j then has one address inside and outside, so Browser links work on the host.
    network_mode: service:neo4j
    user: ${RACTGRAPH_UID:-1000}
    environment:
      NEO4J_URI: bolt://127.0.0.1:7687
      NEO4J_PASSWORD: ${NEO4J_PASSWORD:?set it to a password of 8 characters or more}
      USER: ${USER:-ractgraph}
    volumes:
      - state:/state
      - ${PWD:-.}:/data

volumes:
  graph:
  state:
