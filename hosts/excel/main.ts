import { startApp } from '../../ui/start.ts';
import { ExcelHost } from './excel-host.ts';

async function start(): Promise<void> {
  if (typeof Office === 'undefined') {
    document.body.textContent =
      "Microsoft's Office.js could not be loaded. Check the network, and open the pane again.";
  } else if ((await Office.onReady()).host !== Office.HostType.Excel) {
    document.body.textContent = `This page is dvload's pane for Excel. In a browser, open the link that dvload printed when it started.`;
  } else {
    const host = new ExcelHost();
    await host.start();
    await startApp(host);
  }
}

void start();
