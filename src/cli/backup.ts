export async function run(): Promise<number> {
  throw new Error('signoff backup is not built yet.');
}
