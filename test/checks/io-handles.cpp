// RUN: %expect io-without-deadline,io-on-shared-pool,lost-task-error %s
// Which calls block, and which calls limit them, by their arguments and their order.
#include "Inputs/pools.h"
#include <cstdio>
#include <curl/curl.h>
#include <fcntl.h>
#include <filesystem>
#include <netdb.h>
#include <poll.h>
#include <sys/file.h>
#include <sys/socket.h>
#include <sys/wait.h>

char Bytes[8];
const timeval Timeout{5, 0};

void acceptWithoutTimeout(Crew &Pool) {
  int Listener = socket(AF_INET, SOCK_STREAM, 0);
  int Client = accept(Listener, nullptr, nullptr);
  Pool.post([Client] {
    recv(Client, Bytes, 8, 0); // expect: 'recv' has no timeout
  });
}
void setTimeoutInTask(Crew &Pool) {
  int Listener = socket(AF_INET, SOCK_STREAM, 0);
  int Client = accept(Listener, nullptr, nullptr);
  Pool.post([Client] {
    setsockopt(Client, SOL_SOCKET, SO_RCVTIMEO, &Timeout, sizeof Timeout);
    recv(Client, Bytes, 8, 0);
  });
}
void inheritTimeout(Crew &Pool) {
  int Listener = socket(AF_INET, SOCK_STREAM, 0);
  setsockopt(Listener, SOL_SOCKET, SO_RCVTIMEO, &Timeout, sizeof Timeout);
  int Client = accept(Listener, nullptr, nullptr);
  Pool.post([Client] { recv(Client, Bytes, 8, 0); });
}
void setDescriptorFlags(Crew &Pool) {
  Pool.post([] {
    int Socket = socket(AF_INET, SOCK_STREAM, 0);
    fcntl(Socket, F_SETFD, FD_CLOEXEC);
    recv(Socket, Bytes, 8, 0); // expect: 'recv' has no timeout
  });
  Pool.post([] {
    int Socket = socket(AF_INET, SOCK_STREAM, 0);
    fcntl(Socket, F_SETFL, O_NONBLOCK);
    recv(Socket, Bytes, 8, 0);
  });
  Pool.post([] {
    int Socket = socket(AF_INET, SOCK_STREAM, 0);
    pollfd Request{Socket, POLLIN, 0};
    poll(&Request, 1, -1);
    recv(Socket, Bytes, 8, 0); // expect: 'recv' has no timeout
  });
}

void download(CURL *Handle) {
  curl_easy_reset(Handle);
  curl_easy_perform(Handle); // expect: has no timeout
}
void setCurlOptions(Crew &Pool, CURL *Shared) {
  Pool.post([] {
    CURL *Handle = curl_easy_init();
    curl_easy_setopt(Handle, CURLOPT_LOW_SPEED_TIME, 30L);
    curl_easy_perform(Handle); // expect: has no timeout
  });
  Pool.post([] {
    CURL *Handle = curl_easy_init();
    curl_easy_reset(Handle);
    curl_easy_setopt(Handle, CURLOPT_LOW_SPEED_TIME, 30L);
    curl_easy_setopt(Handle, CURLOPT_LOW_SPEED_LIMIT, 1L);
    curl_easy_perform(Handle);
  });
  Pool.post([Shared] {
    curl_easy_setopt(Shared, CURLOPT_TIMEOUT, 1L);
    download(Shared);
  });
}

Crew Shared(2);
int Total;
void useSharedPool(msghdr *Message) {
  Shared.post([] { ++Total; });
  Shared.post([] { flock(3, LOCK_EX); }); // expect: blocks in 'flock'
  Shared.post([] { flock(3, LOCK_EX | LOCK_NB); });
  Shared.post([] { waitpid(3, nullptr, 0); }); // expect: blocks in 'waitpid'
  Shared.post([] { waitpid(3, nullptr, WNOHANG); });
  Shared.post([Message] { sendmsg(3, Message, MSG_DONTWAIT); });
  Shared.post([] { fopen("audit.log", "ae"); });
  Shared.post([] { // expect: blocks in 'getaddrinfo'
    addrinfo Hints{}, *Result = nullptr;
    Hints.ai_flags = AI_PASSIVE;
    getaddrinfo("example.org", nullptr, &Hints, &Result);
  });
  Shared.post([] {
    addrinfo Hints{}, *Result = nullptr;
    Hints.ai_flags = AI_NUMERICHOST;
    getaddrinfo("192.0.2.1", nullptr, &Hints, &Result);
  });
}

void createDirectories(Crew &Pool) {
  Pool.submit([] { std::filesystem::create_directory("out"); }); // expect: exception is discarded
  Pool.submit([] {
    std::error_code Error;
    std::filesystem::create_directory("out", Error);
  });
}
