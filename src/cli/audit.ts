export async function run(): Promise<number> {
  throw new Error('signoff audit is not built yet.');
}
