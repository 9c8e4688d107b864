// The search engine reads a hyphen as "not". In an option or an id, every part is wanted instead.
const send = Worker.prototype.postMessage;
Worker.prototype.postMessage = function (message, ...rest) {
  const wanted = (word) => word.split("-").filter(Boolean).map((part) => `+${part}`).join(" ");
  if (typeof message?.data === "string")
    message = { ...message, data: message.data.replace(/\S*-\S*/g, wanted) };
  return send.call(this, message, ...rest);
};
