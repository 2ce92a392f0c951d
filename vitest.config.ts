import { defineConfig } from 'vitest/config';

// The limits are for a busy machine: tests wait on conditions, so only a failure takes this long.
export default defineConfig({
  test: {
    include: [process.env.RECORD_RELEASE ? 'test/releases/record.ts' : 'test/**/*.test.ts'],
    // The playground always runs on the embedded database.
    exclude: process.env.SIGNOFF_TEST_DATABASE === 'postgres' ? ['test/playground/**'] : [],
    globalSetup: ['test/support/global-setup.ts', 'test/support/compiled-command.ts'],
    // Tests spend much of their time waiting, so three keep two cores busy.
    maxWorkers: 3,
    // No test mocks a module, so a worker loads and compiles the server once for all its files.
    isolate: false,
    unstubEnvs: true,
    restoreMocks: true,
    // No test runs the embedded database for long enough to repay optimising its WebAssembly.
    execArgv: ['--liftoff-only'],
    experimental: { fsModuleCache: true },
    testTimeout: 180_000,
    hookTimeout: 180_000,
    expect: { poll: { timeout: 15_000 } },
  },
});
