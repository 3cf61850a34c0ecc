// Modules run only once the page is parsed. A form that is sent before then waits for its handler.

{
  let waiting;
  const hold = (event) => {
    event.preventDefault();
    waiting = event;
  };
  addEventListener("submit", hold, true);
  addEventListener("DOMContentLoaded", () => {
    removeEventListener("submit", hold, true);
    waiting?.target.requestSubmit(waiting.submitter);
  });
}
