"""Generates programs that use pools, applies the safe fixes, and compares both versions' behaviour.

usage: differential.py --build=DIR --work=DIR [--seed=N] [--count=N] [--unsafe]

Each program submits far more tasks than the capacity that the fixes set, and has deterministic
output. Programs are compiled in batches and run one to a process. With --unsafe every fix is
applied, which shows that the programs can detect a wrong one.
"""

import argparse
import json
import random
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[3]
BATCH_SIZE = 50
CAPACITY = 4
TIMEOUT_SECONDS = 20

HEADERS = """array atomic boost/asio/io_context.hpp boost/asio/post.hpp boost/asio/thread_pool.hpp
condition_variable csignal cstdio cstdlib deque functional future latch mutex thread unistd.h vector""".split()

POOL_CLASS = """class Pool {
public:
  explicit Pool(unsigned count) {
    for (unsigned index = 0; index < count; ++index)
      workers.emplace_back([this] { run_worker(); });
  }
  ~Pool() {
    { std::lock_guard lock(mutex); is_closing = true; }
    changed.notify_all();
    for (std::thread &worker : workers)
      worker.join();
    @DESTRUCTOR@
  }
  template <class Function> auto add(Function function) {
    auto task = std::make_shared<std::packaged_task<void()>>(function);
    auto result = task->get_future();
    std::lock_guard lock(mutex);
    tasks.push_back([task] { (*task)(); });
    changed.notify_one();
    return result;
  }
private:
  void run_worker() {
    for (;;) {
      std::unique_lock lock(mutex);
      changed.wait(lock, [this] { return is_closing || !tasks.empty(); });
      if (tasks.empty())
        return;
      auto task = std::move(tasks.front());
      tasks.pop_front();
      @WORKER@
      lock.unlock();
      task();
    }
  }
  std::mutex mutex;
  std::condition_variable changed;
  std::deque<std::function<void()>> tasks;
  bool is_closing = false;
  int run_count = 0;
  std::vector<std::thread> workers;
};"""


@dataclass(frozen=True)
class PoolKind:
    definition: str
    submit: str
    join: str = ""
    has_hook: bool = False


@dataclass(frozen=True)
class Workload:
    """`task` runs for each `index`; `release` runs after the last submit; `result` is printed."""

    state: str
    task: str
    result: str
    release: str = ""
    is_pure: bool = False
    needs_one_thread: bool = False


def define_pool(worker: str = "", destructor: str = "") -> str:
    return POOL_CLASS.replace("@WORKER@", worker).replace("@DESTRUCTOR@", destructor)


POOLS = [
    PoolKind("using Pool = boost::asio::thread_pool;", "boost::asio::post(pool, @TASK@);", "pool.join();"),
    PoolKind(define_pool(), "pool.add(@TASK@);"),
    PoolKind(define_pool("++run_count;", 'std::printf("ran %d\\n", run_count);'), "pool.add(@TASK@);", has_hook=True),
]

COMPUTE = "long value = index; for (int step = 0; step < 20000; ++step) value = (value * 31 + step) % 1009;"
WORKLOADS = [
    Workload("std::atomic<long> sum;", COMPUTE + " sum += value;", "sum.load()", is_pure=True),
    Workload("std::array<long, 200> values;", COMPUTE + " values[index] = value;", "values[7] + values[199]", is_pure=True),
    Workload("std::mutex mutex; long sum;", COMPUTE + " std::lock_guard lock(mutex); sum += value;", "sum", is_pure=True),
    Workload("long digest;", COMPUTE + " digest = (digest * 7 + value) % 100003;", "digest", needs_one_thread=True),
    Workload("std::mutex mutex; std::vector<long> order;", COMPUTE + " std::lock_guard lock(mutex); order.push_back(index);",
             "long{std::is_sorted(order.begin(), order.end())}", needs_one_thread=True),
    Workload("std::atomic<unsigned> active; std::atomic<long> excess;",
             "if (++active > thread_count) excess = 1; usleep(200); --active;", "excess.load()"),
    Workload("std::mutex mutex; unsigned active; long excess;",
             "{ std::lock_guard lock(mutex); if (++active > thread_count) excess = 1; } " + COMPUTE
             + " std::lock_guard lock(mutex); --active;", "excess"),
    Workload("thread_local long scratch;", COMPUTE + " scratch += value;", "scratch"),
    Workload("std::atomic<long> on_main;", COMPUTE + " on_main += gettid() == getpid();", "on_main.load()"),
    Workload("std::latch gate(1);", "gate.wait();", "0L", release="gate.count_down();"),
    Workload("std::atomic<int> phase;", "while (phase.load() == 0) sched_yield();", "0L", release="phase = 1;"),
    Workload("std::latch gate(1); void wait_for_gate() { gate.wait(); } void (*hook)() = wait_for_gate;", "hook();", "0L",
             release="gate.count_down();"),
    Workload("int ends[2]; const int status = pipe(ends);", "char byte; (void)!read(ends[0], &byte, 1);", "0L",
             release="close(ends[1]);"),
    Workload("std::latch gate(1); struct Ticket { ~Ticket() { gate.wait(); } };", "Ticket();", "0L", release="gate.count_down();"),
    Workload("long is_blocked() { sigset_t set; pthread_sigmask(0, nullptr, &set); return sigismember(&set, SIGUSR1); }",
             COMPUTE + " sigset_t set; sigemptyset(&set); sigaddset(&set, SIGUSR1); pthread_sigmask(SIG_BLOCK, &set, nullptr);",
             "is_blocked()"),
]

# Each count is an expression, with its value if that is known.
THREAD_COUNTS = [("1", 1), ("2", 2), ("3", 3), ("std::thread::hardware_concurrency()", None),
                 ("static_cast<unsigned>(std::atoi(std::getenv(\"ONE\")))", 1),
                 ("std::thread::hardware_concurrency() / 4096 + 1", 1)]

BATCH_LOOP = "for (int index = 0; index < task_count; ++index) @SUBMIT@"
PRODUCERS = [
    BATCH_LOOP,
    "for (int index = 0; index < task_count; index += 2) { @SUBMIT@ }",
    "auto submit = [&](int index) { @SUBMIT@ }; for (int index = 0; index < task_count; ++index) submit(index);",
    "{ std::lock_guard lock(@MUTEX@); " + BATCH_LOOP + " }",
    "boost::asio::io_context loop; for (int index = 0; index < task_count; ++index)"
    " boost::asio::post(loop, [&, index] { @SUBMIT@ }); loop.run();",
]


@dataclass(frozen=True)
class Program:
    name: str
    text: str
    must_be_fixed: bool


def generate_program(generator: random.Random, name: str) -> Program:
    is_batch_job = generator.random() < 0.3
    pool = generator.choice([kind for kind in POOLS if not (is_batch_job and kind.has_hook)])
    workload = generator.choice([each for each in WORKLOADS if each.is_pure or not is_batch_job])
    counts = THREAD_COUNTS[1:4] if is_batch_job else THREAD_COUNTS
    count, _ = generator.choice([each for each in counts if each[1] == 1 or not workload.needs_one_thread])
    producer = generator.choice(PRODUCERS[:3] if is_batch_job else PRODUCERS)

    depth = generator.choice([0, 1, 2, 12, 30])
    helpers = [f"void step_0(int index) {{ {workload.task} }}"]
    helpers += [f"void step_{level + 1}(int index) {{ step_{level}(index); }}" for level in range(depth)]
    submit = pool.submit.replace("@TASK@", f"[index] {{ step_{depth}(index); }}")
    mutex = "mutex" if "std::mutex mutex" in workload.state else "producer_mutex"
    loop = producer.replace("@SUBMIT@", submit).replace("@MUTEX@", mutex)
    newline = "\n"
    text = f"""namespace {name} {{
{pool.definition}
unsigned thread_count;
std::mutex producer_mutex;
{workload.state}
{newline.join(helpers)}
int run(int task_count) {{
  thread_count = {count};
  {{
    Pool pool({count});
    {loop}
    {workload.release}
    {pool.join}
  }}
  const long result = {workload.result};
  std::printf("%ld\\n", result);
  return result % 5;
}}
}}
"""
    return Program(name, text, is_batch_job)


def write_batch(source: Path, programs: list[Program]) -> None:
    lines = [f"#include <{header}>" for header in ["algorithm", *HEADERS]]
    lines += [program.text for program in programs]
    lines.append("int main(int, char **arguments) {\n  const int task_count = std::atoi(arguments[2]);")
    lines += [f'  if (arguments[1] == std::string("{each.name}"))\n    return {each.name}::run(task_count);' for each in programs]
    source.write_text("\n".join([*lines, "  return 100;\n}\n"]))


def run_batch(source: Path, programs: list[Program], build: Path) -> list[tuple[str, int | None]]:
    executable = source.with_suffix("")
    subprocess.run(["clang++", "-std=c++20", "-w", f"-I{ROOT}/runtime/include", source, "-o", executable,
                    build / "runtime/libpoolguard-runtime.a", "-pthread"], check=True)
    results: list[tuple[str, int | None]] = []
    for program in programs:
        try:
            done = subprocess.run([executable, program.name, "200"], env={"ONE": "1"}, capture_output=True, text=True,
                                  timeout=TIMEOUT_SECONDS, check=False)
            results.append((done.stdout, done.returncode))
        except subprocess.TimeoutExpired:
            results.append(("", None))
    return results


def apply_fixes(source: Path, build: Path, is_unsafe: bool) -> None:
    command = ["c++", "-std=c++20", f"-isystem{ROOT}/runtime/include", "-c", str(source)]
    entry = {"directory": str(source.parent), "file": str(source), "arguments": command}
    (source.parent / "compile_commands.json").write_text(json.dumps([entry]))
    configuration = {"Checks": "-*,poolguard-*", "CheckOptions": {"poolguard-unbounded-queue.Capacity": CAPACITY}}
    (source.parent / ".clang-tidy").write_text(json.dumps(configuration))
    (source.parent / ".clang-format").write_text("DisableFormat: true\n")
    subprocess.run(["git", "init", "-q"], cwd=source.parent, check=True)
    done = subprocess.run([build / "bin/poolguard", "fix", "-p", ".", "--no-cache", *["--unsafe"] * is_unsafe],
                          cwd=source.parent, capture_output=True, text=True, check=False)
    if done.returncode not in (0, 1):
        sys.exit(done.stderr)


def main() -> int:
    parser = argparse.ArgumentParser()
    parser.add_argument("--build", type=Path, required=True)
    parser.add_argument("--work", type=Path, required=True)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--count", type=int, default=40)
    parser.add_argument("--unsafe", action="store_true")
    args = parser.parse_args()

    generator = random.Random(args.seed)
    programs = [generate_program(generator, f"program_{index}") for index in range(args.count)]
    args.work.mkdir(parents=True, exist_ok=True)
    source = args.work.resolve() / "programs.cpp"
    failures, bounded_count = [], 0
    for start in range(0, len(programs), BATCH_SIZE):
        batch = programs[start:start + BATCH_SIZE]
        write_batch(source, batch)
        expected = run_batch(source, batch, args.build)
        apply_fixes(source, args.build, args.unsafe)
        fixed_texts = source.read_text().split("namespace program_")[1:]
        for program, text, before, after in zip(batch, fixed_texts, expected, run_batch(source, batch, args.build), strict=True):
            is_bounded = "when_full" in text
            bounded_count += is_bounded
            if before != after or before[1] is None:
                failures.append(f"{program.name}: {before} before the fix, {after} after it\nnamespace program_{text}")
            elif program.must_be_fixed and not is_bounded:
                failures.append(f"{program.name}: a batch of pure computation has no safe fix\n{program.text}")
    print(*failures, f"{len(programs)} programs, {bounded_count} with a bounded pool, {len(failures)} failed", sep="\n")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
