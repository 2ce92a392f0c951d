FROM node:26-slim AS build
WORKDIR /app
COPY . .
RUN npm ci && npm run build && npm prune --omit=dev --ignore-scripts

# Not Alpine: the embedded database's folder lock needs glibc.
FROM node:26-slim
WORKDIR /app
COPY --from=build /app/package.json ./
COPY --from=build /app/node_modules node_modules
COPY --from=build /app/dist dist
COPY --from=build /app/drizzle drizzle
COPY --from=build /app/manifests manifests
COPY --from=build /app/src/store/functions.sql src/store/functions.sql
COPY --from=build /app/src/playground/page src/playground/page
RUN chmod +x dist/cli/main.js && ln -s /app/dist/cli/main.js /usr/local/bin/signoff && install -d -o node -g node /data

USER node
WORKDIR /data
ENV NODE_ENV=production HOST=0.0.0.0 SIGNOFF_CONFIG=/config/signoff.yaml
VOLUME /data
EXPOSE 3000
HEALTHCHECK CMD ["node", "-e", "fetch(`http://127.0.0.1:${process.env.PORT || 3000}/healthz`).then(({ ok }) => process.exit(ok ? 0 : 1))"]
ENTRYPOINT ["signoff"]
CMD ["serve"]
