import { type ApiServer, type Listen, serve } from '../http/server';
import { testRoutes } from './routes';
import { TestReport } from './test-report';

/** The server that a test calls while it runs. */
export interface TestApi extends ApiServer {
  /** Takes what the test says. Null between executions. */
  report: TestReport | null;
}

export async function serveTestApi(listen: Listen): Promise<TestApi> {
  const server = await serve(
    testRoutes(() => api.report),
    listen,
  );
  const api: TestApi = { ...server, report: null };
  return api;
}
