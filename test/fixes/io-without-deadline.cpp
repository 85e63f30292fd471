// Each client talks to a listener in this process that never answers.
// RUN: %apply --option=poolguard-io-without-deadline.TimeoutMs=50 %s -lcurl -lhiredis -lmariadb -lpq -lgrpc++ -lgrpc -lgpr -labsl_synchronization
#include "Inputs/support.h"
#include <arpa/inet.h>
#include <curl/curl.h>
#include <grpcpp/client_context.h>
#include <hiredis/hiredis.h>
#include <mariadb/mysql.h>
#include <poolguard/thread_pool.hpp>
#include <postgresql/libpq-fe.h>

static sockaddr_in Silent{AF_INET, 0, {htonl(INADDR_LOOPBACK)}, {}};
static sockaddr *const Address = reinterpret_cast<sockaddr *>(&Silent);

static void withSocket() {
  int Peer = socket(AF_INET, SOCK_STREAM, 0);
  char Byte;
  assert(connect(Peer, Address, sizeof Silent) == 0);
  const ssize_t Read = recv(Peer, &Byte, 1, 0); // safe: io-without-deadline
  assert(Read == -1 && errno == EAGAIN);
}

static void withCurl() {
  CURL *Easy;
  Easy = curl_easy_init();
  // FIXED: curl_easy_setopt(Easy, CURLOPT_TIMEOUT_MS, 50L);
  curl_easy_setopt(Easy, CURLOPT_PROXY, "");
  curl_easy_setopt(Easy, CURLOPT_URL, "http://127.0.0.1/");
  curl_easy_setopt(Easy, CURLOPT_PORT, long{ntohs(Silent.sin_port)});
  const CURLcode Result = curl_easy_perform(Easy); // safe: io-without-deadline
  assert(Result == CURLE_OPERATION_TIMEDOUT);
}

// A reset clears the timeout, so the fix follows it.
static void fetchAfterReset() {
  CURL *Handle = curl_easy_init();
  curl_easy_reset(Handle);
  curl_easy_setopt(Handle, CURLOPT_PROXY, "");
  curl_easy_setopt(Handle, CURLOPT_URL, "http://127.0.0.1/");
  curl_easy_setopt(Handle, CURLOPT_PORT, long{ntohs(Silent.sin_port)});
  const CURLcode Result = curl_easy_perform(Handle); // safe: io-without-deadline
  assert(Result == CURLE_OPERATION_TIMEDOUT);
}

static void withRedis() {
  if (redisContext *Redis = redisConnect("127.0.0.1", ntohs(Silent.sin_port))) {
    const void *Reply = redisCommand(Redis, "PING"); // safe: io-without-deadline
    assert(!Reply);
  }
}

static void withMysql() {
  MYSQL *Database = mysql_init(nullptr);
  unsigned Seconds = 0;
  mysql_get_option(Database, MYSQL_OPT_READ_TIMEOUT, &Seconds);
  assert(Seconds == 1);
  if (Seconds != 1)
    mysql_query(Database, "SELECT 1"); // safe: io-without-deadline
}

static void withPostgres() {
  PGconn *Database = PQconnectdb("host=/dev/null/no-such-socket");
  assert(PQstatus(Database) == CONNECTION_BAD);
  PQexec(Database, "SELECT 1"); // unfixed: io-without-deadline
}

// Declared as the generator declares a stub.
struct Stub {
  virtual grpc::Status Call(grpc::ClientContext *Context, const int &, int *) {
    assert(Context->deadline() < std::chrono::system_clock::now() + std::chrono::hours(1));
    return grpc::Status();
  }
};

static void withGrpc() {
  grpc::ClientContext Context;
  Stub().Call(&Context, 1, nullptr); // safe: io-without-deadline
}

int main() {
  const int Listener = socket(AF_INET, SOCK_STREAM, 0);
  socklen_t Size = sizeof Silent;
  if (bind(Listener, Address, Size) || listen(Listener, 8) || getsockname(Listener, Address, &Size))
    return 1;
  poolguard::thread_pool Pool({"clients", 1, 10});
  Pool.post(withSocket);
  Pool.post(withCurl);
  Pool.post(fetchAfterReset);
  Pool.post(withRedis);
  Pool.post(withMysql);
  Pool.post(withPostgres);
  Pool.post(withGrpc);
}
