#include "process/Workers.h"
#include "project/Files.h"
#include "support/Bytes.h"
#include "llvm/Support/Errno.h"
#include <csignal>
#include <cstring>
#include <poll.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

using namespace llvm;
using std::chrono::steady_clock;

namespace poolguard {

struct Workers::Paused {
  int Socket = -1;
  /// Set if the job is this process's own child.
  pid_t Child = 0;
  /// Otherwise the job that it was forked from, which has to outlive it to reap it.
  Handle Parent;

  ~Paused() {
    close(Socket);
    if (Child > 0)
      sys::RetryAfterSignal(-1, waitpid, Child, nullptr, 0);
  }
};

namespace {

void sendMessage(int Socket, StringRef Message) {
  std::string Framed = encode(Message);
  for (StringRef Rest = Framed; !Rest.empty();) {
    ssize_t Sent = sys::RetryAfterSignal(-1, send, Socket, Rest.data(), Rest.size(), MSG_NOSIGNAL);
    if (Sent < 0)
      return;
    Rest = Rest.drop_front(Sent);
  }
}

std::optional<std::string> receiveBytes(int Socket, size_t Count) {
  std::string Bytes(Count, 0);
  for (size_t Have = 0; Have < Count;) {
    ssize_t Got = sys::RetryAfterSignal(-1, recv, Socket, &Bytes[Have], Count - Have, 0);
    if (Got <= 0)
      return std::nullopt;
    Have += Got;
  }
  return Bytes;
}

std::optional<std::string> receiveMessage(int Socket) {
  std::optional<std::string> Size = receiveBytes(Socket, sizeof(uint64_t));
  return Size ? receiveBytes(Socket, *decode<uint64_t>(*Size)) : std::nullopt;
}

/// One byte that carries a file descriptor.
struct Envelope {
  char Byte = 0;
  iovec Data{&Byte, 1};
  alignas(cmsghdr) char Control[CMSG_SPACE(sizeof(int))] = {};
  msghdr Header{
      .msg_iov = &Data, .msg_iovlen = 1, .msg_control = Control, .msg_controllen = sizeof Control};
};

void sendDescriptor(int Socket, int Descriptor) {
  Envelope Letter;
  cmsghdr *Rights = CMSG_FIRSTHDR(&Letter.Header);
  Rights->cmsg_len = CMSG_LEN(sizeof(int));
  Rights->cmsg_level = SOL_SOCKET;
  Rights->cmsg_type = SCM_RIGHTS;
  std::memcpy(CMSG_DATA(Rights), &Descriptor, sizeof(int));
  sys::RetryAfterSignal(-1, sendmsg, Socket, &Letter.Header, MSG_NOSIGNAL);
}

int receiveDescriptor(int Socket) {
  Envelope Letter;
  int Descriptor = -1;
  if (sys::RetryAfterSignal(-1, recvmsg, Socket, &Letter.Header, 0) == 1)
    if (cmsghdr *Rights = CMSG_FIRSTHDR(&Letter.Header))
      std::memcpy(&Descriptor, CMSG_DATA(Rights), sizeof(int));
  return Descriptor;
}

} // namespace

// A job times itself out, so it cannot hang on even if whoever started it is killed.
Worker::Worker(int Socket, unsigned Timeout) : Socket(Socket), Timeout(Timeout) {
  std::signal(SIGALRM, SIG_DFL);
  alarm(Timeout);
}

std::string Worker::pause(StringRef Reply) {
  alarm(0);
  sendMessage(Socket, Reply);
  for (int Next; (Next = receiveDescriptor(Socket)) >= 0; close(Next)) {
    std::optional<std::string> Request = receiveMessage(Socket);
    if (Request && fork() == 0) {
      close(Socket);
      *this = Worker(Next, Timeout);
      return *Request;
    }
    while (waitpid(-1, nullptr, WNOHANG) > 0) {
    }
  }
  while (wait(nullptr) > 0) {
  }
  _exit(0);
}

void Worker::finish(StringRef Reply) const {
  alarm(0);
  sendMessage(Socket, Reply);
  _exit(0);
}

int Workers::connect(Callback Done) {
  int Ends[2];
  if (socketpair(AF_UNIX, SOCK_STREAM, 0, Ends) != 0) {
    Done(failure("cannot start a process: " + sys::StrError()), nullptr);
    return -1;
  }
  auto Job = std::make_shared<Paused>();
  Job->Socket = Ends[0];
  erase_if(Connections, [](const auto &Each) { return Each.expired(); });
  Connections.push_back(Job);
  Running.push_back({std::move(Job), std::move(Done), steady_clock::now()});
  return Ends[1];
}

void Workers::start(function_ref<void(Worker &)> Job, Callback Done) {
  int Socket = connect(std::move(Done));
  if (Socket < 0)
    return;
  pid_t Child = fork();
  if (Child == 0) {
    // A paused job ends when its socket closes, which it cannot while a sibling holds a copy.
    for (const std::weak_ptr<Paused> &Other : Connections)
      close(Other.lock()->Socket);
    Worker Self(Socket, Timeout);
    Job(Self);
    _exit(1);
  }
  Running.back().Job->Child = Child;
  close(Socket);
}

void Workers::resume(const Handle &Job, StringRef Request, Callback Done) {
  int Socket = connect(std::move(Done));
  if (Socket < 0)
    return;
  Running.back().Job->Parent = Job;
  sendDescriptor(Job->Socket, Socket);
  sendMessage(Job->Socket, Request);
  close(Socket);
}

void Workers::wait() {
  std::vector<pollfd> Sockets;
  for (const Active &Each : Running)
    Sockets.push_back({.fd = Each.Job->Socket, .events = POLLIN});
  sys::RetryAfterSignal(-1, poll, Sockets.data(), Sockets.size(), -1);
  auto Ready = find_if(Sockets, [](const pollfd &Each) { return Each.revents != 0; });
  auto Position = std::next(Running.begin(), Ready == Sockets.end() ? 0 : Ready - Sockets.begin());
  Active Ended = std::move(*Position);
  Running.erase(Position);

  if (std::optional<std::string> Reply = receiveMessage(Ended.Job->Socket))
    Ended.Done(std::move(*Reply), std::move(Ended.Job));
  else if (Timeout && steady_clock::now() - Ended.Started >= std::chrono::seconds(Timeout))
    Ended.Done(failure("gave up after " + Twine(Timeout) + " s; --timeout allows longer"), nullptr);
  else
    Ended.Done(failure("the parser crashed or was killed; try fewer jobs if memory is short, or "
                       "leave the file out with --exclude"),
               nullptr);
}

} // namespace poolguard
