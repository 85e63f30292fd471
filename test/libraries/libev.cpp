// RUN: %expect all %s
#include <ev++.h>
#include <unistd.h>

static void onTimer(struct ev_loop *, ev_timer *, int) {
  fsync(3); // expect: 'fsync' blocks on an event loop
}
static void onReadable(struct ev_loop *, ev_io *Watcher, int) {
  char Bytes[8];
  read(Watcher->fd, Bytes, sizeof Bytes);
}
static void onSignal(struct ev_loop *, ev_signal *, int) { fsync(3); }
void runWatchers(struct ev_loop *Loop, ev_timer *Timer, ev_io *Input, ev_signal *Signal) {
  ev_timer_init(Timer, onTimer, 0, 1);
  ev_io_init(Input, onReadable, 3, EV_READ);
  ev_signal_init(Signal, onSignal, 15);
  ev_run(Loop, 0);
}

struct Poller {
  ev::timer Timer;
  Poller() { Timer.set<Poller, &Poller::onTimer>(this); }
  void onTimer(ev::timer &, int) {
    usleep(100); // expect: 'usleep' blocks on an event loop
  }
};
