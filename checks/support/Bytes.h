// The binary encoding of facts, the cache, shards and the index. It suits one build of poolguard
// only.

#pragma once

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/Support/xxhash.h"
#include <concepts>
#include <optional>
#include <ranges>
#include <string>
#include <vector>

namespace poolguard {

struct AnyVisitor {
  void operator()(const auto &...) {}
};

/// A record takes part by listing its members: `void fields(this auto &Self, auto &Visit)`.
template <typename T>
concept ListsFields = requires(T &Value, AnyVisitor &Visit) { Value.fields(Visit); };

/// Or else by being plain data with no padding, which is copied as it lies in memory.
template <typename T>
concept CopiedAsBytes = std::has_unique_object_representations_v<T> && !ListsFields<T> &&
                        !std::same_as<T, bool> && !std::is_pointer_v<T> && !std::ranges::range<T>;

class ByteWriter {
public:
  template <typename... Ts> void operator()(const Ts &...Values) { (write(Values), ...); }
  std::string Bytes;

private:
  template <typename T> void write(const T &Value) {
    if constexpr (std::same_as<T, bool>) {
      Bytes.push_back(Value);
    } else if constexpr (CopiedAsBytes<T>) {
      Bytes.append(reinterpret_cast<const char *>(&Value), sizeof Value);
    } else if constexpr (ListsFields<T>) {
      Value.fields(*this);
    } else {
      write(static_cast<uint64_t>(Value.size()));
      if constexpr (std::ranges::contiguous_range<T> &&
                    CopiedAsBytes<std::ranges::range_value_t<T>>)
        Bytes.append(reinterpret_cast<const char *>(Value.data()),
                     Value.size() * sizeof *Value.data());
      else
        for (const auto &Element : Value)
          write(Element);
    }
  }
};

class ByteReader {
public:
  explicit ByteReader(llvm::StringRef Bytes) : Rest(Bytes) {}
  template <typename... Ts> void operator()(Ts &...Values) { (read(Values), ...); }
  bool readExactlyAll() const { return !Failed && Rest.empty(); }

private:
  llvm::StringRef take(uint64_t Count, size_t Width = 1) {
    Failed |= Count > Rest.size() / Width;
    llvm::StringRef Taken = Rest.take_front(Failed ? 0 : Count * Width);
    Rest = Rest.drop_front(Taken.size());
    return Taken;
  }
  uint64_t size() {
    uint64_t Count = 0;
    read(Count);
    return Count;
  }
  static void copy(llvm::StringRef From, void *To) { llvm::copy(From, static_cast<char *>(To)); }

  template <typename T> void read(T &Value) {
    if constexpr (std::same_as<T, bool>) {
      Value = take(1) == "\1";
    } else if constexpr (CopiedAsBytes<T>) {
      copy(take(sizeof Value), &Value);
    } else if constexpr (ListsFields<T>) {
      Value.fields(*this);
    } else if constexpr (std::convertible_to<T, llvm::StringRef>) {
      Value = T(take(size()));
    } else if constexpr (CopiedAsBytes<typename T::value_type>) {
      constexpr size_t Width = sizeof(typename T::value_type);
      llvm::StringRef All = take(size(), Width);
      Value.resize(All.size() / Width);
      copy(All, Value.data());
    } else {
      for (uint64_t Count = size(); Count && !Failed; --Count)
        read(Value.emplace_back());
    }
  }

  llvm::StringRef Rest;
  bool Failed = false;
};

template <typename... Ts> std::string encode(const Ts &...Values) {
  ByteWriter Writer;
  Writer(Values...);
  return std::move(Writer.Bytes);
}

/// StringRef members of the result point into \p Bytes.
template <typename T> std::optional<T> decode(llvm::StringRef Bytes) {
  T Value{};
  ByteReader Reader(Bytes);
  Reader(Value);
  return Reader.readExactlyAll() ? std::optional(std::move(Value)) : std::nullopt;
}

template <typename... Ts> uint64_t hashOf(const Ts &...Values) {
  return llvm::xxh3_64bits(encode(Values...));
}

/// Prefixes a checksum that also covers \p Version, so damage and other builds' files fail alike.
inline std::string seal(llvm::StringRef Version, llvm::StringRef Bytes) {
  return encode(hashOf(Version, llvm::xxh3_64bits(Bytes))).append(Bytes);
}

inline std::optional<llvm::StringRef> unseal(llvm::StringRef Version, llvm::StringRef Sealed) {
  llvm::StringRef Bytes = Sealed.substr(sizeof(uint64_t));
  if (!Sealed.starts_with(encode(hashOf(Version, llvm::xxh3_64bits(Bytes)))))
    return std::nullopt;
  return Bytes;
}

} // namespace poolguard
