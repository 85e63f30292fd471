// A model file of format 1 keeps every one of its values in later releases.

#include "models/ModelFile.h"
#include "llvm/Support/MemoryBuffer.h"
#include <gtest/gtest.h>

namespace poolguard {
namespace {

using Strings = std::vector<std::string>;

ModelFile readVersion1File() {
  auto Buffer = llvm::cantFail(llvm::errorOrToExpected(
      llvm::MemoryBuffer::getFile(POOLGUARD_TEST_DIRECTORY "/tool/Inputs/version-1/models.yaml")));
  return llvm::cantFail(parseModelFile("models.yaml", Buffer->getBuffer()));
}

TEST(ModelFormat1, KeepsTopLevelKeys) {
  ModelFile File = readVersion1File();
  EXPECT_EQ(File.Namespaces, Strings{"acme"});
  EXPECT_EQ(File.LoggingNamespaces, Strings{"acme_log"});
  EXPECT_EQ(File.HeaderDirectories, Strings{"acme_headers"});
  EXPECT_EQ(File.Aliases.at(0).From, "acme_legacy");
  EXPECT_EQ(File.Aliases.at(0).To, "acme");
  EXPECT_EQ(File.Hints.at(0).Names, Strings{"Critical"});
  EXPECT_EQ(File.Hints.at(0).Parts, Strings{"latch"});
  EXPECT_EQ(File.Hints.at(0).Except, Strings{"unlatch"});
  EXPECT_EQ(File.Hints.at(8).Means, Hint::Value);
  EXPECT_EQ(File.Types.size(), 14U);
  EXPECT_EQ(File.Functions.size(), 62U);
}

TEST(ModelFormat1, KeepsTypeKeys) {
  TypeModel Type = readVersion1File().Types.at(0);
  EXPECT_EQ(Type.Names, Strings{"acme::ElasticPool"});
  EXPECT_EQ(Type.Kind, TypeKind::Pool);
  EXPECT_EQ(Type.Queue, QueueBound::Bounded);
  EXPECT_EQ(Type.Destructor, OnDestruction::Drops);
  EXPECT_EQ(Type.Threads.Index, 0);
  EXPECT_EQ(Type.MaxThreads.Index, 1);
  EXPECT_EQ(Type.Capacity.Name, "limit");
  EXPECT_EQ(Type.QueueFrom.Index, 3);
  EXPECT_EQ(Type.CallerRuns.at(0).Names, Strings{"run_inline"});
  EXPECT_EQ(Type.GrowsLast.at(0).Values, (std::vector<int64_t>{1, 2}));
  EXPECT_EQ(Type.GrowsLast.at(0).Bits, 8);
  EXPECT_EQ(Type.Entry, "run");
  EXPECT_EQ(Type.Global, "the elastic pool");
  EXPECT_TRUE(Type.ForIo && Type.Weak && Type.UniqueKeys && Type.UnnamedWorkers &&
              Type.NeedsThreads);
}

TEST(ModelFormat1, KeepsFunctionKeys) {
  FunctionModel Method = readVersion1File().Types.at(0).Methods.at(0);
  EXPECT_EQ(Method.Names, (Strings{"post", "constructor"}));
  EXPECT_EQ(Method.CallRole, Role::Submit);
  EXPECT_EQ(Method.Subject.Index, Argument::Receiver);
  EXPECT_EQ(Method.Value.Index, 0);
  EXPECT_EQ(Method.Timeout.Name, "deadline");
  EXPECT_EQ(Method.When.at(0).Which.Index, 1);
  EXPECT_EQ(Method.Unless.at(0).Which.Index, 2);
  EXPECT_EQ(Method.Success, 0);
  EXPECT_EQ(Method.Failure, -1);
  EXPECT_EQ(Method.Global, "the elastic pool");
  EXPECT_EQ(Method.Limits, Strings{"receive"});
  EXPECT_EQ(Method.Remedy, "set a receive timeout");
  EXPECT_TRUE(Method.Blocks && Method.Rejects && Method.Synchronous && Method.MayRunInline);
  EXPECT_TRUE(Method.BindsArguments && Method.Emplaces && Method.Once && Method.OneShot);
  EXPECT_TRUE(Method.Helps && Method.NoTimedForm && Method.HidesErrors && Method.ReportsErrors);
  EXPECT_TRUE(Method.Named && Method.Truncates);
}

} // namespace
} // namespace poolguard
