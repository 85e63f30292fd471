// RUN: %expect all %s %glib
#include <event2/event.h>
#include <event2/http.h>
#include <fcntl.h>
#include <gio/gio.h>
#include <netdb.h>
#include <sys/socket.h>
#include <unistd.h>
#include <uv.h>

static void onTimer(uv_timer_t *) {
  uv_sleep(100); // expect: 'uv_sleep' blocks on an event loop
}
static void flushFile(uv_work_t *) { fsync(3); }
static void afterFlush(uv_work_t *, int) {
  gethostbyname("example.org"); // expect: 'gethostbyname' blocks on an event loop
}
static void onSynced(uv_fs_t *) {}
static void onWakeUp(uv_async_t *Handle) {
  uv_fs_fsync(Handle->loop, new uv_fs_t, 3, onSynced);
  uv_fs_fsync(Handle->loop, new uv_fs_t, 3, nullptr); // expect: 'uv_fs_fsync' blocks on an event loop
}
static void onSignal(uv_signal_t *, int) { fsync(3); }
void runLibuv(uv_loop_t *Loop, uv_timer_t *Timer, uv_work_t *Work, uv_async_t *WakeUp, uv_signal_t *Signal) {
  uv_timer_start(Timer, onTimer, 0, 100);
  uv_queue_work(Loop, Work, flushFile, afterFlush);
  uv_async_init(Loop, WakeUp, onWakeUp);
  uv_signal_start(Signal, onSignal, SIGTERM);
  uv_run(Loop, UV_RUN_DEFAULT);
}

static int Connection = socket(AF_INET, SOCK_STREAM, 0);
static void onReadable(evutil_socket_t Descriptor, short, void *) {
  char Bytes[8];
  recv(Descriptor, Bytes, sizeof Bytes, 0);
  recv(Connection, Bytes, sizeof Bytes, 0);
}
static void callBackend(evutil_socket_t, short, void *Address) {
  int Backend = socket(AF_INET, SOCK_STREAM, 0);
  connect(Backend, static_cast<sockaddr *>(Address), sizeof(sockaddr)); // expect: 'connect' blocks on an event loop
}
static void startBackendCall(evutil_socket_t, short, void *Address) {
  int Backend = socket(AF_INET, SOCK_STREAM, 0);
  evutil_make_socket_nonblocking(Backend);
  connect(Backend, static_cast<sockaddr *>(Address), sizeof(sockaddr));
}
static void onRequest(evhttp_request *, void *) {
  popen("render", "r"); // expect: blocks on an event loop
}
static void flushOnSignal(evutil_socket_t, short, void *) { fsync(3); }
void runLibevent(event_base *Base, evhttp *Server, sockaddr *Address) {
  event_new(Base, Connection, EV_READ | EV_PERSIST, onReadable, nullptr);
  evtimer_new(Base, callBackend, Address);
  evtimer_new(Base, startBackendCall, Address);
  evsignal_new(Base, SIGTERM, flushOnSignal, nullptr);
  evhttp_set_gencb(Server, onRequest, nullptr);
  event_base_dispatch(Base);
}

static void readReply(gpointer, gpointer) {
  char Bytes[8];
  recv(socket(AF_INET, SOCK_STREAM, 0), Bytes, sizeof Bytes, 0); // expect: 'recv' has no timeout
}
static void ignoreItem(gpointer, gpointer) {}
class Thumbnailer {
public:
  void add(gpointer Image) { g_thread_pool_push(Workers, Image, nullptr); }

private:
  GThreadPool *Workers = g_thread_pool_new(readReply, nullptr, 4, FALSE, nullptr); // expect: unbounded queue
};
class BoundedThumbnailer {
public:
  void add(gpointer Image) {
    if (g_thread_pool_unprocessed(Workers) < 64)
      g_thread_pool_push(Workers, Image, nullptr);
  }

private:
  GThreadPool *Workers = g_thread_pool_new(ignoreItem, nullptr, 4, FALSE, nullptr);
};
void flushInTask(GTask *Task) {
  g_task_run_in_thread(Task, [](GTask *, gpointer, gpointer, GCancellable *) { fsync(3); });
}
