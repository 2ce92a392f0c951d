export async function run(): Promise<number> {
  throw new Error('signoff demo is not built yet.');
}
