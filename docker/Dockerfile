FROM python:3.12-slim

# With EXTRAS=[torch], it takes the CPU build, which is gigabytes smaller than the default one.
ARG EXTRAS=
RUN --mount=type=bind,target=/source \
    pip install --no-cache-dir uv \
    && uv pip install --system --no-cache --compile-bytecode --torch-backend cpu "/source$EXTRAS" \
    && pip uninstall --yes uv

# Open to any user id, so that exports can belong to the person who runs the container.
RUN useradd --uid 1000 ractgraph && install -d -m 1777 /state /data
USER ractgraph
ENV HOME=/state RACTGRAPH_HOME=/state/home RACTGRAPH_CACHE=/state/cache
WORKDIR /data

ENTRYPOINT ["ractgraph"]
CMD ["--help"]
