FROM python:3.11-slim

WORKDIR /usr/src/newsloom
COPY pyproject.toml constraints.txt README.md ./
COPY stream stream
COPY agents agents
COPY newsloom newsloom
RUN pip install --no-cache-dir --constraint constraints.txt '.[all]' \
    && useradd --create-home newsloom \
    && install --directory --owner newsloom /data /cache

USER newsloom
WORKDIR /data
ENV NEWSLOOM_HOME=/data NEWSLOOM_CACHE=/cache
# Playing the sample downloads the models, so that a running container calls out to nobody.
RUN newsloom demo > /dev/null

ENTRYPOINT ["newsloom"]
CMD ["worker"]
