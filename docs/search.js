// The search engine reads a hyphen as "not". Here it is part of an option or an id, so it is escaped.
const send = Worker.prototype.postMessage;
Worker.prototype.postMessage = function (message, ...rest) {
  if (typeof message?.data === "string")
    message = { ...message, data: message.data.replace(/(^|\s)-+/g, "$1").replace(/-/g, "\\-") };
  return send.call(this, message, ...rest);
};
