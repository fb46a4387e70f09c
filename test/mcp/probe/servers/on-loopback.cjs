// Preloaded into a reference server, which would listen on a fixed port of every interface. Prints the port.
const { Server } = require("node:http");

const listen = Server.prototype.listen;
Server.prototype.listen = function () {
  return listen.call(this, 0, "127.0.0.1", () => console.log(`port ${this.address().port}`));
};
