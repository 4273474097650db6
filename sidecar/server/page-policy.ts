import type { MiddlewareHandler } from 'hono';

/** A page holds tokens, so it may talk only to the sidecar, Dataverse and a local sandbox. */
const POLICY = {
  'default-src': "'self'",
  'connect-src': [
    "'self'",
    'https://*.dynamics.com',
    'https://*.crm.microsoftdynamics.us',
    'https://*.crm.appsplatform.us',
    'https://*.crm.dynamics.cn',
    'http://127.0.0.1:*',
    'http://localhost:*',
  ].join(' '),
  'object-src': "'none'",
  'base-uri': "'none'",
  'form-action': "'none'",
  'frame-ancestors': "'none'",
};

/** Microsoft does not list the sites that Excel on the web frames a pane from. */
const OFFICE_SITES = [
  'officeapps.live.com',
  'onedrive.live.com',
  'office.com',
  'sharepoint.com',
  'cloud.microsoft',
]
  .map((site) => `https://${site} https://*.${site}`)
  .join(' ');

/** The pane alone runs Microsoft's scripts, and may be framed. */
function panePolicy(): Record<string, string> {
  return {
    ...POLICY,
    'script-src': "'self' https://appsforoffice.microsoft.com https://ajax.aspnetcdn.com/ajax/3.5/",
    'frame-ancestors': process.env.DVLOAD_FRAME_ANCESTORS || OFFICE_SITES,
  };
}

export const pagePolicy: MiddlewareHandler = async (c, next) => {
  await next();
  const directives = Object.entries(c.req.path === '/excel.html' ? panePolicy() : POLICY).map(
    (directive) => directive.join(' '),
  );
  c.header('Content-Security-Policy', directives.join('; '));
  c.header('X-Content-Type-Options', 'nosniff');
  // The pane's address has the secret in its query.
  c.header('Referrer-Policy', 'strict-origin');
};
