// RUN: %expect io-on-shared-pool %s
#include <boost/asio/post.hpp>
#include <boost/asio/thread_pool.hpp>
#include <numeric>
#include <oneapi/tbb/parallel_for.h>
#include <unistd.h>
#include <vector>

struct Track {
  off_t offset;
  std::vector<short> pcm;
  long loudness;
};

class Tape {
 public:
  explicit Tape(int fd) : fd_(fd) {}
  bool fill(Track& t) const { return span(t.offset, t.pcm.data(), t.pcm.size() * sizeof(short)); }

 private:
  bool span(off_t at, void* out, size_t n) const { return ::pread(fd_, out, n, at) == static_cast<ssize_t>(n); }
  int fd_;
};

inline void measure(Track& t) { t.loudness = std::accumulate(t.pcm.begin(), t.pcm.end(), 0L); }

namespace faulty {
struct Album {
  void load(const Tape& tape) {
    auto one = [&](size_t i) {
      if (!tape.fill(tracks[i])) tracks[i].pcm.clear();
    };
    tbb::parallel_for(size_t{0}, tracks.size(), one);  // expect
    tbb::parallel_for(size_t{0}, tracks.size(), [&](size_t i) { measure(tracks[i]); });
  }
  std::vector<Track> tracks;
};
}  // namespace faulty

namespace repaired {
struct Album {
  void load(const Tape& tape) {
    boost::asio::thread_pool readers(4);
    for (Track& t : tracks) {
      boost::asio::post(readers, [&tape, &t] {
        if (!tape.fill(t)) t.pcm.clear();
      });
    }
    readers.join();
    tbb::parallel_for(size_t{0}, tracks.size(), [&](size_t i) { measure(tracks[i]); });
  }
  std::vector<Track> tracks;
};
}  // namespace repaired
