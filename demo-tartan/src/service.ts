export const host = process.env.HOST ?? '0.0.0.0';
export const port = Number(process.env.PORT ?? 8080);

export function setting(name: string): string {
  const value = process.env[name];
  if (!value) throw new Error(`Set ${name}.`);
  return value;
}

// As a container's first process, Node would otherwise ignore the signal.
process.on('SIGTERM', () => process.exit(0));
