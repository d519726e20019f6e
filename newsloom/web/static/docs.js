// Without `validatorUrl: null`, Swagger UI would call its makers' host.
globalThis.SwaggerUIBundle({
  url: "openapi.json",
  dom_id: "#docs",
  validatorUrl: null,
  defaultModelsExpandDepth: 0,
});
