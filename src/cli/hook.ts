export async function run(): Promise<number> {
  throw new Error('signoff hook is not built yet.');
}
