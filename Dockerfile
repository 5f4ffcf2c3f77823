# A bot-filled Jetfall server. docs/hosting.md says how to run it.
FROM python:3.11-slim AS build
COPY . /source
RUN python -m venv /opt/jetfall && /opt/jetfall/bin/pip install --no-cache-dir /source

FROM python:3.11-slim
RUN useradd --uid 10001 --create-home jetfall \
    && install -d -o jetfall -g jetfall /data /var/cache/jetfall
COPY --from=build /opt/jetfall /opt/jetfall
USER 10001
WORKDIR /data

# Compiled code is cached for one CPU model. "generic" makes the build's cache fit any machine.
ENV PATH=/opt/jetfall/bin:$PATH \
    JETFALL_CACHE=/var/cache/jetfall \
    NUMBA_CPU_NAME=generic
# Short runs compile the server and the swarm. Their home is thrown away, so no key is built in.
RUN export JETFALL_HOME=/tmp/first-run \
    && jetfall serve --host 127.0.0.1 --port 0 --bots 2 --duration 1 \
    && jetfall netbench run --virtual --clients 1 --duration 1 \
    && rm -r /tmp/first-run

# Publish the admin port on the host's loopback only: -p 127.0.0.1:28080:28080
ENV JETFALL_HOME=/data \
    JETFALL_BOTS=16 \
    JETFALL_ADMIN_HOST=0.0.0.0 \
    JETFALL_ADMIN_PORT=28080
VOLUME /data
EXPOSE 28000/udp
HEALTHCHECK --interval=10s --timeout=5s --start-period=30s CMD ["python", "-c", \
    "import os, urllib.request as u; u.build_opener(u.ProxyHandler({})).open('http://127.0.0.1:%s/healthz' % os.environ['JETFALL_ADMIN_PORT'], timeout=3)"]
ENTRYPOINT ["jetfall"]
CMD ["serve"]
