// RUN: %expect io-without-deadline %s -isystem/usr/include/postgresql -isystem/usr/include/mariadb
#include "Inputs/pools.h"
#include <curl/curl.h>
#include <hiredis/hiredis.h>
#include <libpq-fe.h>
#include <mysql.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>
void configure(CURL *);

void curl(Crew &Pool, CURL *Given) {
  Pool.post([] {
    CURL *Easy = curl_easy_init();
    curl_easy_setopt(Easy, CURLOPT_CONNECTTIMEOUT, 5L);
    curl_easy_setopt(Easy, CURLOPT_TIMEOUT, 0L);
    curl_easy_perform(Easy); // expect: 'curl_easy_perform' has no timeout
  });
  Pool.post([] {
    std::unique_ptr<CURL, void (*)(CURL *)> Easy(curl_easy_init(), curl_easy_cleanup);
    curl_easy_perform(Easy.get()); // expect
  });
  Pool.post([] {
    CURL *Easy = curl_easy_init();
    curl_easy_setopt(Easy, CURLOPT_TIMEOUT_MS, 500L);
    curl_easy_perform(Easy);
  });
  Pool.post([] {
    CURL *Easy = curl_easy_init();
    configure(Easy);
    curl_easy_perform(Easy);
  });
  Pool.post([Given] { curl_easy_perform(Given); });
  CURL *Prepared = curl_easy_init();
  curl_easy_setopt(Prepared, CURLOPT_TIMEOUT, 5L);
  Pool.post([Prepared] { curl_easy_perform(Prepared); });
  curl_easy_perform(curl_easy_init());
}
struct Unlimited {
  CURL *Easy = curl_easy_init();
  void run(Crew &Pool) { Pool.post([this] { curl_easy_perform(Easy); }); } // expect
};
struct Limited {
  Limited() : Easy(curl_easy_init()) {}
  void limit(long Seconds) { curl_easy_setopt(Easy, CURLOPT_TIMEOUT, Seconds); }
  void run(Crew &Pool) { Pool.post([this] { curl_easy_perform(Easy); }); }
  CURL *Easy;
};
void redis(Crew &Pool, timeval Limit) {
  Pool.post([=] { redisCommand(redisConnectWithTimeout("cache", 6379, Limit), "PING"); }); // expect
  Pool.post([=] {
    redisContext *Link = redisConnect("cache", 6379);
    redisSetTimeout(Link, Limit);
    redisCommand(Link, "PING");
  });
}
void postgres(Crew &Pool, const char *Options) {
  Pool.post([] { PQexec(PQconnectdb("dbname=shop connect_timeout=5"), "SELECT 1"); }); // expect
  Pool.post([] { PQexec(PQconnectdb("options='-c statement_timeout=5s'"), "SELECT 1"); });
  Pool.post([=] { PQexec(PQconnectdb(Options), "SELECT 1"); });
}
void mysql(Crew &Pool, const unsigned *Seconds) {
  Pool.post([=] {
    MYSQL *Link = mysql_init(nullptr);
    mysql_options(Link, MYSQL_OPT_CONNECT_TIMEOUT, Seconds);
    mysql_query(Link, "SELECT 1"); // expect
  });
  Pool.post([=] {
    MYSQL Link;
    mysql_init(&Link);
    mysql_query(&Link, "SELECT 1");
  });
  Pool.post([=] {
    MYSQL *Link = mysql_init(nullptr);
    mysql_options(Link, MYSQL_OPT_READ_TIMEOUT, Seconds);
    mysql_query(Link, "SELECT 1");
  });
}
void sockets(Crew &Pool, char *Buffer, int File) {
  Pool.post([=] {
    int Socket = socket(AF_INET, SOCK_STREAM, 0);
    send(Socket, Buffer, 1, 0);
    recv(Socket, Buffer, 1, 0); // expect
  });
  Pool.post([=] { read(socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK, 0), Buffer, 1); });
  Pool.post([=] { recv(socket(AF_INET, SOCK_STREAM, 0), Buffer, 1, MSG_DONTWAIT); });
  Pool.post([=] { send(socket(AF_INET, SOCK_DGRAM, 0), Buffer, 1, 0); });
  Pool.post([=] {
    pollfd Watch{socket(AF_INET, SOCK_STREAM, 0), POLLIN};
    if (poll(&Watch, 1, 100) > 0)
      recv(Watch.fd, Buffer, 1, 0);
  });
  Pool.post([=] { read(File, Buffer, 1); });
}
