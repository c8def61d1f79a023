module.exports = {
  testDir: 'test',
  workers: 1,
  timeout: 60_000,
  use: {
    baseURL: 'http://127.0.0.1:22110',
    launchOptions: {
      executablePath: process.env.CHROMIUM ?? '/usr/bin/chromium',
      args: ['--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1'],
    },
  },
};
