// Loops that can add only a few tasks or threads, each beside a look-alike that can add any number.
// RUN: %expect unbounded-queue,unbounded-threads %s
#include <algorithm>
#include <boost/asio/post.hpp>
#include <boost/asio/thread_pool.hpp>
#include <cassert>
#include <map>
#include <ranges>
#include <span>
#include <string>
#include <thread>
#include <vector>
using boost::asio::thread_pool;
using Items = std::vector<int>;
void step();
bool more();
void fill(Items &);

#define POST boost::asio::post(pool, step)
#define FLOOD for (int i = 0; i < n; ++i) POST
#define START threads.emplace_back(step)
#define THREADS std::vector<std::jthread> threads

// A number is tested, cut down or worked out to be small.
void inside(int n) { thread_pool pool(8); if (n <= 8) FLOOD; }
void outside(int n) { thread_pool pool(8); if (n > 8) FLOOD; } // expect
void refused(int n) { thread_pool pool(8); if (n < 0 || 64 < n) throw n; FLOOD; }
void refusedWhenHuge(int n) { thread_pool pool(8); if (n > 1000000) throw n; FLOOD; } // expect
void refusedWhenNone(int n) { thread_pool pool(8); if (n == 0) return; FLOOD; } // expect
void asserted(int n) { thread_pool pool(8); assert(n < 16); FLOOD; }
void cut(int n) { thread_pool pool(8); if (n > 16) n = 16; FLOOD; }
void raised(int n) { thread_pool pool(8); if (n < 16) n = 16; FLOOD; } // expect
void least(int n) { thread_pool pool(8); n = std::min(32, n); FLOOD; }
void leastOfHuge(int n) { thread_pool pool(8); n = std::min(1 << 20, n); FLOOD; } // expect
void clamped(int m) { thread_pool pool(8); int n = std::clamp(m, 1, 8); FLOOD; }
void smaller(int m, int limit) { thread_pool pool(8); int n = m < limit ? m : limit; FLOOD; }
void larger(int m, int limit) { thread_pool pool(8); int n = m > limit ? m : limit; FLOOD; } // expect
void shorter(Items &a, Items &b) { thread_pool pool(8); int n = std::min(a.size(), b.size()); FLOOD; } // expect
void rest(int m) { thread_pool pool(8); int n = m % 8; FLOOD; }
void share(int m) { thread_pool pool(8); int n = m / 8; FLOOD; } // expect
void eachThread(int count) { thread_pool pool(count); int n = count * 4 - 1; FLOOD; }
void eachItem(int count, int m) { thread_pool pool(count); int n = count * m; FLOOD; } // expect
void afterAnotherLoop(int n) { thread_pool pool(8); int k = 0; while (k < n) ++k; FLOOD; } // expect
static void given(int n) { thread_pool pool(8); FLOOD; }
void gives(int n) { if (n < 10) given(n); }

// The counter has only a short way to go.
void span(int base) { thread_pool pool(8); for (int i = base; i < base + 4; ++i) POST; }
void years() { thread_pool pool(8); for (int i = 2000; i < 2010; ++i) POST; }
void strides() { thread_pool pool(8); for (int i = 0; i < 100000; i += 10000) POST; }
void steps() { thread_pool pool(8); for (int i = 0; i < 100000; i += 2) POST; } // expect
void doubles(int n) { thread_pool pool(8); for (int i = 1; i <= n; i *= 2) POST; }
void blocksDown(int n, int block) { thread_pool pool(8); for (int i = n; i >= 0; i -= block) POST; }
void down(int n) { thread_pool pool(8); for (int i = n; i >= 0; --i) POST; } // expect
void firstFew(int n) { thread_pool pool(8); for (int i = 0; i < n; ++i) if (i < 4) POST; }
void allButFirstFew(int n) { thread_pool pool(8); for (int i = 0; i < n; ++i) if (i >= 4) POST; } // expect
void firstOnly(int n) { thread_pool pool(8); for (int i = 0; i < n; ++i) if (i == 0) POST; }
void allButOne(int n) { thread_pool pool(8); for (int i = 0; i < n; ++i) { if (i == 4) continue; POST; } } // expect
void everyTenth(int n) { thread_pool pool(8); for (int i = 0; i < n; ++i) if (i % 10 == 0) POST; } // expect
void counted(Items &all) { thread_pool pool(8); int k = 0; for (int i : all) { POST; if (++k >= 10) break; } }
void errors(Items &all) { thread_pool pool(8); int k = 0; for (int i : all) { if (i) ++k; if (k > 3) break; POST; } } // expect

// The loop is left, or a flag is turned over.
void found(Items &all) { thread_pool pool(8); for (int i : all) if (i == 3) { POST; break; } }
void foundInEach(Items &all) { thread_pool pool(8); for (int round : all) for (int i : all) if (i == 3) { POST; break; } } // expect
void inACase(Items &all) { thread_pool pool(8); for (int i : all) switch (i) { case 1: POST; break; default: return; } } // expect
void goesOn() { thread_pool pool(8); for (;;) { POST; if (std::rand()) continue; break; } } // expect
void latched() { thread_pool pool(8); bool sent = false; while (more()) if (!sent) { sent = true; POST; } }
void stopped() { thread_pool pool(8); bool done = false; while (!done) { POST; if (more()) done = true; } } // expect

// The container is short.
void tested(Items &all) { thread_pool pool(8); if (all.size() > 64) return; for (int i : all) POST; }
void matched(Items &all, Items &other) { thread_pool pool(8); if (all.size() != other.size()) return; for (int i : all) POST; } // expect
void trimmed(Items all) { thread_pool pool(8); if (all.size() > 8) all.resize(8); for (int i : all) POST; }
void sized(int count) { thread_pool pool(count); Items all(count); for (size_t i = 0; i < all.size(); ++i) POST; }
void sizedByInput(int n) { thread_pool pool(8); Items all(n); for (int i : all) POST; } // expect
void pushed() { thread_pool pool(8); Items all; for (int i = 0; i < 4; ++i) all.push_back(i); for (int i : all) POST; }
void pushedByInput() { thread_pool pool(8); Items all; while (more()) all.push_back(1); for (int i : all) POST; } // expect
void filledElsewhere() { thread_pool pool(8); Items all; fill(all); for (int i : all) POST; } // expect
void copied(Items &from) { thread_pool pool(8); Items all(from.begin(), from.end()); for (int i : all) POST; } // expect
void appended(Items &from) { thread_pool pool(8); Items all; all.insert(all.end(), from.begin(), from.end()); for (int i : all) POST; } // expect
void keyed(Items &from) { thread_pool pool(8); std::map<int, int> all; for (int i : from) ++all[i]; for (auto i : all) POST; } // expect
void letters() { thread_pool pool(8); for (char c : "abc") POST; }

// Threads go by the same rules.
void fewThreads(Items &all) { THREADS; if (all.size() <= 8) for (int i : all) START; }
void fourThreads(Items &all) { THREADS; int k = 0; for (int i : all) { if (k++ == 4) break; START; } }
void untilOneStarts() { for (;;) try { std::thread(step).detach(); break; } catch (...) { step(); } }
void buckets(Items &all) { THREADS; std::vector<Items> parts(4); for (int i : all) parts[i % 4].push_back(i); for (auto &part : parts) START; }
void groups(std::vector<std::string> &all) { THREADS; std::map<std::string, Items> parts; for (auto &key : all) parts[key].push_back(1); for (auto &part : parts) START; } // expect

// Views, algorithms and helpers.
void triangle() { thread_pool pool(8); for (int i = 0; i < 4; ++i) for (int j = 0; j < i; ++j) POST; }
void largeTriangle(int n) { thread_pool pool(8); for (int i = 0; i < n; ++i) for (int j = 0; j < i; ++j) POST; } // expect
void bits(unsigned mask) { thread_pool pool(8); for (; mask; mask &= mask - 1) POST; }
int cores();
void asksTwice() { thread_pool pool(cores()); for (int i = 0; i < cores(); ++i) POST; }
void iota() { thread_pool pool(8); for (int i : std::views::iota(0, 4)) POST; }
void longIota(int n) { thread_pool pool(8); for (int i : std::views::iota(0, n)) POST; } // expect
void takes(Items &all) { thread_pool pool(8); for (int i : all | std::views::take(4)) POST; }
void reverses(Items &all) { thread_pool pool(8); for (int i : all | std::views::reverse) POST; } // expect
static Items split(int count) { Items parts; for (int i = 0; i < count; ++i) parts.push_back(i); return parts; }
void splits(int count) { thread_pool pool(count); for (int part : split(count)) POST; }
void eachOfFew() { thread_pool pool(8); Items all{1, 2}; std::for_each(all.begin(), all.end(), [&](int) { POST; }); }
void eachOfMany(Items &all) { thread_pool pool(8); std::for_each(all.begin(), all.end(), [&](int) { POST; }); } // expect
void once() { thread_pool pool(8); std::once_flag flag; for (;;) std::call_once(flag, [&] { POST; }); }
template <typename Code> void timed(Code code) { step(); code(); }
template <typename Code> void repeated(Code code) { for (;;) code(); }
void inPassing() { thread_pool pool(8); timed([&] { POST; }); }
void overAndOver() { thread_pool pool(8); repeated([&] { POST; }); } // expect
void onTheWayOut() { thread_pool pool(8); std::shared_ptr<void> guard(nullptr, [&](void *) { POST; }); }

// The type, or a cut, keeps it short.
enum Lane { Slow, Fast, Lanes };
enum class Id : int {};
void bytes(unsigned char n) { thread_pool pool(8); FLOOD; }
void shorts(unsigned short n) { thread_pool pool(8); FLOOD; } // expect
void lanes() { THREADS; for (Lane l = Slow; l != Lanes; l = Lane(l + 1)) START; }
void byLane(const std::map<Lane, Items> &all) { THREADS; for (auto &lane : all) START; }
void byId(const std::map<Id, Items> &all) { THREADS; for (auto &entry : all) START; } // expect
void listOfLanes(const std::vector<Lane> &all) { THREADS; for (Lane lane : all) START; } // expect
void resized(Items all) { thread_pool pool(8); all.resize(4); for (int i : all) POST; }
void reserved(Items all) { thread_pool pool(8); all.reserve(4); for (int i : all) POST; } // expect
void maybeResized(Items all) { THREADS; if (more()) all.resize(4); for (int i : all) START; } // expect
void refilled(Items all) { THREADS; all.resize(0); while (more()) all.push_back(1); for (int i : all) START; } // expect
void firstOfSpan(std::span<int> all) { THREADS; for (int i : all.first(4)) START; }

// A table's last entry, or a stride, ends it.
static const char *table[] = {"a", "b", nullptr};
void byIndex() { THREADS; for (int i = 0; table[i] != nullptr; ++i) START; }
void byPointer() { thread_pool pool(8); for (auto **name = table; *name; ++name) POST; }
void slices(Items &all, int per) { THREADS; for (auto i = all.begin(); i != all.end();) { auto end = i + per; START; i = end; } }
struct Link { Link *next; };
void links(Link *first) { THREADS; for (Link *i = first; i != nullptr; i = i->next) START; } // expect

// Nothing is left over for the next call to add to.
struct Drains { thread_pool pool{8}; void handle(int) { for (int i = 0; i < 4; ++i) POST; pool.wait(); } };
struct DrainsAnother { thread_pool pool{8}, other{8}; void handle(int) { POST; other.wait(); } }; // expect
struct DrainsTooLate { thread_pool pool{8}; void handle(int n) { FLOOD; pool.wait(); } }; // expect
void waves(Items &all) { THREADS; int n = 0; for (int i : all) { START; if (++n % 8 == 0) threads.clear(); } }
