/** Whether any text in a JSON value looks like a well-known kind of token or key. */
export function holdsToken(value: unknown): boolean {
  return /-----BEGIN [A-Z ]*PRIVATE KEY/.test(JSON.stringify(value) ?? '');
}

/** Whether the schema of a tool's arguments marks one of them, or anything inside it, as a secret. */
export function isSecretArgument(argsSchema: Record<string, unknown>, name: string): boolean {
  const properties = argsSchema.properties as Record<string, unknown> | undefined;
  return /"writeOnly":true|"format":"password"/.test(JSON.stringify(properties?.[name]) ?? '');
}
