import { once } from "node:events";
import { connect, createServer } from "node:net";

/** Passes each connection on to the next target in turn. It can be cut, as a link can, and mended. */
export async function startRelay(listenOn, targets) {
  const sockets = new Set();
  let turn = 0;
  let cut = false;
  const server = createServer((client) => {
    if (cut) {
      return client.destroy();
    }
    turn += 1;
    const upstream = connect(targets[turn % targets.length]);
    for (const [from, to] of [
      [client, upstream],
      [upstream, client],
    ]) {
      sockets.add(from);
      from.pipe(to);
      from.on("error", () => to.destroy()).on("close", () => sockets.delete(from) && to.destroy());
    }
  });
  await once(server.listen(listenOn), "listening");
  const relay = {
    cut() {
      cut = true;
      for (const socket of sockets) {
        socket.destroy();
      }
    },
    mend() {
      cut = false;
    },
    stop() {
      relay.cut();
      server.close();
    },
  };
  return relay;
}
