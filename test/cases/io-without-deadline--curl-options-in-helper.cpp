// RUN: %expect io-without-deadline %s
#include <boost/asio/post.hpp>
#include <boost/asio/thread_pool.hpp>
#include <curl/curl.h>
#include <string>
#include <vector>

struct Episode {
  std::string address, audio;
  CURLcode status = CURLE_OK;
};

static size_t Append(char *data, size_t size, size_t count, void *sink) {
  static_cast<std::string *>(sink)->append(data, size * count);
  return size * count;
}

static void CommonOptions(CURL *easy, Episode &episode) {
  curl_easy_setopt(easy, CURLOPT_URL, episode.address.c_str());
  curl_easy_setopt(easy, CURLOPT_NOSIGNAL, 1L);
  curl_easy_setopt(easy, CURLOPT_WRITEFUNCTION, Append);
  curl_easy_setopt(easy, CURLOPT_WRITEDATA, &episode.audio);
}

namespace faulty {
void Download(Episode &episode) {
  CURL *easy = curl_easy_init();
  if (easy == nullptr) return;
  CommonOptions(easy, episode);
  episode.status = curl_easy_perform(easy); // expect
  curl_easy_cleanup(easy);
}

void SyncPodcasts(std::vector<Episode> &episodes) {
  boost::asio::thread_pool pool(4);
  for (Episode &episode : episodes) boost::asio::post(pool, [&episode] { Download(episode); });
  pool.join();
}
} // namespace faulty

namespace repaired {
static void LimitTo(CURL *easy, long seconds) { curl_easy_setopt(easy, CURLOPT_TIMEOUT, seconds); }

void Download(Episode &episode) {
  CURL *easy = curl_easy_init();
  if (easy == nullptr) return;
  CommonOptions(easy, episode);
  LimitTo(easy, 90);
  episode.status = curl_easy_perform(easy);
  curl_easy_cleanup(easy);
}

void SyncPodcasts(std::vector<Episode> &episodes) {
  boost::asio::thread_pool pool(4);
  for (Episode &episode : episodes) boost::asio::post(pool, [&episode] { Download(episode); });
  pool.join();
}
} // namespace repaired
