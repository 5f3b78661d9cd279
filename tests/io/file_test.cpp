#include "sim/scenes/save.hpp"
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

TEST(Files, InFormatsThatAreNotReadAreNamed) {
  std::string binary_stl = "solid, as some exporters start a binary file";
  binary_stl.resize(80, ' ');
  binary_stl += Bytes(std::endian::little).add<std::uint32_t>({2}).text + std::string(100, '\0');
  for (const auto& [bytes, name] : std::vector<std::pair<std::string, const char*>>{
           {binary_stl, "binary STL"},
           {"solid a\n facet normal 0 0 1\n  outer loop\n   vertex 0 0 0\n", "ASCII STL"},
           {"LASF", "LAS or LAZ"},
           {"# a cube\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n", "OBJ"},
           {"v 0 0 0\nv 1 0 0\n", "OBJ"},
           {"JDTDB, X, Y, Z,\n*****\n$$SOE\n2460000.5, 1, 2, 3,\n$$EOE\n", "Horizons"},
           {"title\n\n1 atoms\n0 1 xlo xhi\n\nAtoms\n\n1 1 0 0 0\n", "LAMMPS data"},
           {"ply\nformat binary_little_endian 1.0\nelement vertex 1\nproperty uint "
            "packed_position\nend_header\n1234",
            "Gaussian splats"}}) {
    EXPECT_TRUE(contains(refusal_of(bytes), name));
  }
  const Scratch scratch;
  write_file(scratch / "a.splat", Bytes(std::endian::little).add<float>({1, 2, 3, 1, 1, 1, 0, 0}).text);
  EXPECT_TRUE(contains(error_of<InputError>([&] { open_file(scratch / "a.splat"); }), "Gaussian splats"));
  EXPECT_EQ(listed(open_bytes("# from JPL Horizons\nsolid x y\nv 1 2\n")), "1 2 0 0 0 0 1;");
}

TEST(Files, ThatASceneNamesAreListedWithTheirWarnings) {
  const Scratch scratch;
  write_file(scratch / "bodies.csv", "x,y\n1,2\nnan,0\n3,4\n");
  write_file(scratch / "scene.toml", "format = 1\nmodel = 'nbody'\nfile = 'bodies.csv'\n");
  const OpenedFile opened = open_file(scratch / "scene.toml", {.skip_invalid = true});
  EXPECT_EQ(opened.files, (std::vector<std::filesystem::path>{scratch / "scene.toml", scratch / "bodies.csv"}));
  EXPECT_TRUE(contains(assumptions_of(opened), "skipped 1 of 3 rows"));
}

TEST(Files, WithTheExtensionOfAnotherFormatAreNeverSilentlyCsv) {
  const SimulationConfig config = make_config(open_bytes("x,y\n1,2\n").scene, 1, {});
  for (const char* name : {"a.fits", "a.npy", "a.json", "a.XLSX", "a.png", "a.csv.gz"})
    EXPECT_TRUE(contains(check_saving(name, config).at(0), "is written as CSV")) << name;
  for (const char* name : {"a.CSV", "a.ply", "/dev/stdout"})
    EXPECT_TRUE(check_saving(name, config).empty()) << name;
}

#ifdef __linux__
TEST(Files, BehindADescriptorAreAppendedToAndNeverReplaced) {
  const Scratch scratch;
  write_file(scratch / "log", "before ");
  const auto open_as = [&](const char* mode) {
    return std::unique_ptr<std::FILE, CloseFile>(std::fopen((scratch / "log").c_str(), mode));
  };
  const auto path_of = [](const auto& file) { return fmt::format("/dev/fd/{}", fileno(file.get())); };
  const auto appending = open_as("ab");
  const auto reading = open_as("rb");
  ASSERT_TRUE(appending && reading);
  std::filesystem::create_symlink(path_of(appending), scratch / "link");
  write_file(path_of(appending), "one ");
  write_file(scratch / "link", "two");
  EXPECT_THROW(write_file(path_of(reading), "never"), InputError);
  EXPECT_EQ(read_file(scratch / "log"), "before one two");
  EXPECT_EQ(scratch.file_count(), 2U);
  EXPECT_TRUE(is_stream(scratch / "link") && is_stream("/dev/null") && !is_stream(scratch / "log"));
  EXPECT_TRUE(is_standard_output("/dev/stdout") && !is_standard_output(scratch / "link"));
}

TEST(Files, OnStandardOutputKeepTheirPlaceAmongWhatElseIsPrinted) {
  testing::internal::CaptureStdout();  // redirects it to a regular file
  fmt::print("before ");
  write_file("/dev/stdout", "saved");
  fmt::print(" after");
  EXPECT_EQ(testing::internal::GetCapturedStdout(), "before saved after");
}
#endif

}  // namespace
}  // namespace motes::test
