export async function run(): Promise<number> {
  throw new Error('signoff mcp is not built yet.');
}
