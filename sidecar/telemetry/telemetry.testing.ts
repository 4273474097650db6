import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';

/** Takes Application Insights events on loopback, and keeps each request. */
export async function ingestionEndpoint(t, answer = (response) => response.end('{}')) {
  const requests = [];
  const server = createServer(async (request, response) => {
    requests.push({ url: request.url, body: await text(request) });
    answer(response);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const close = () => server.close().closeAllConnections();
  t.after(close);
  const endpoint = `http://127.0.0.1:${server.address().port}/`;
  return {
    requests,
    close,
    connectionString: `InstrumentationKey=the-key;IngestionEndpoint=${endpoint}`,
    properties: () => requests.map(({ body }) => JSON.parse(body)[0].data.baseData.properties),
  };
}
