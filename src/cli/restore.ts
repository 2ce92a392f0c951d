export async function run(): Promise<number> {
  throw new Error('signoff restore is not built yet.');
}
