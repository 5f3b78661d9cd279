#include "tests/support/files.hpp"

namespace motes::test {
namespace {

TEST(Files, KeepTheirOldContentsUntilTheCommit) {
  const Scratch scratch;
  write_file(scratch / "out.csv", "old");
  {
    AtomicFile abandoned(scratch / "out.csv");
    abandoned.write("half of the new");
    EXPECT_EQ(read_file(scratch / "out.csv"), "old");
  }
  EXPECT_EQ(read_file(scratch / "out.csv"), "old");
  EXPECT_EQ(scratch.file_count(), 1U);
  write_file(scratch / "out.csv", "new");
  EXPECT_EQ(read_file(scratch / "out.csv"), "new");
}

TEST(Files, ThatCannotBeUsedAreNamedWithTheCause) {
  const Scratch scratch;
  EXPECT_TRUE(contains(error_of<InputError>([&] { const AtomicFile file(scratch / "none/out.csv"); }),
                       "none/out.csv': No such file"));
  EXPECT_TRUE(contains(error_of<InputError>([&] { const AtomicFile file(scratch.folder()); }), "directory"));
  EXPECT_TRUE(contains(error_of<InputError>([&] { read_file(scratch.folder()); }), "cannot read"));
}

TEST(Files, AreRecognisedByContentAndOthersAreNamed) {
  const Scratch scratch;
  write_file(scratch / "misnamed.ply", "x,y\n1,2\n");
  EXPECT_EQ(open_file(scratch / "misnamed.ply").format, FileFormat::table);
  write_file(scratch / "misnamed.csv", "format = 1\nmodel = 'nbody'\n[[source]]\n");
  EXPECT_EQ(open_file(scratch / "misnamed.csv").format, FileFormat::scene);
  write_file(scratch / "sweep", "\uFEFF\n {\"format\": 1}");
  EXPECT_TRUE(is_json_file(scratch / "sweep"));
  EXPECT_FALSE(is_json_file(scratch / "misnamed.csv") || is_json_file(scratch / "none"));
  EXPECT_TRUE(contains(refusal_of(read_file(scratch / "sweep")), "it is JSON"));
  EXPECT_TRUE(contains(refusal_of("\x89HDF\r\n"), "HDF5"));
  EXPECT_TRUE(contains(refusal_of("\x1F\x8B\x08"), "gzip"));
  EXPECT_TRUE(contains(refusal_of("OFF\n3 1 0\n0 0 0\n1 0 0\n0 1 0\n"), "OFF mesh"));
  EXPECT_TRUE(contains(refusal_of(std::string(100, '\0')), "binary"));
  EXPECT_TRUE(contains(error_of<InputError>([&] { open_file(scratch / "none.csv"); }), "none.csv': No such"));
  EXPECT_TRUE(contains(error_of<InputError>([&] { open_file(scratch.folder()); }), "directory"));
}

}  // namespace
}  // namespace motes::test
