// Preloaded into the tests. Node's runner follows every promise, which takes a tenth of their time,
// to name the test behind an uncaught error. Without that, such an error still fails the run, and
// running its file alone names the test.
const hooks = require('node:async_hooks');

const { createHook } = hooks;
hooks.createHook = ({ init }) =>
  createHook({ init: (id, type, ...rest) => type === 'PROMISE' || init(id, type, ...rest) });

// The runner reports only the message.
for (const event of ['uncaughtExceptionMonitor', 'unhandledRejection']) {
  process.on(event, (error) => console.error(error));
}
