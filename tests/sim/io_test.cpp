#include "sim/core/error.hpp"
#include "sim/io/file.hpp"
#include "sim/io/scene_toml.hpp"
#include "sim/io/table.hpp"
#include "tests/support/fixtures.hpp"

namespace motes::test {
namespace {

std::string utf16(std::string_view ascii) {
  std::string bytes = "\xFF\xFE";
  for (const char c : ascii) bytes.append({c, '\0'});
  return bytes;
}

TEST(Tables, AreReadAsPeopleSaveThem) {
  const std::vector<std::string> forms{
      "x,y,z,vx,vy,vz,mass\n1.5,-2,3,4,5,6,7\n",
      "\uFEFFMass,VZ,vy,vx,Z,Y,X\r\n7,6,5,4,3,-2,1.5",
      "x;y;z;vx;vy;vz;m\r1,5;-2;3;4;5;6;7\r;;;;;;\r",
      "My bodies, 2\n\npos_x [m]\tposY\tz\tv_x\tv_y\tv_z\tm (kg)\n1.5\t-2\t3\t4\t5\t6\t7\n",
      "x;y;z;vx;vy;vz;m\n1,5;-2.0;3;4;5;6;7\n",
      "# a comment\n#  x  y z vx vy vz m\n  0.15D+01 -2 +3 4 5 6 7 \n# the end\n",
      "name,x,y,z,vx,vy,vz,mass,\n\"Sun, \"\"our\"\"\nstar\", \"1.5\",-2,3,4,5,6,7,\n",
      "Points:0,Points:1,Points:2,velocity:0,velocity:1,velocity:2,mass\n1.5,-2,3,4,5,6,7\n",
      utf16("x,y,z,vx,vy,vz,mass\r\n1.5,-2,3,4,5,6,7\r\n")};
  for (const std::string& form : forms) {
    EXPECT_EQ(format_rows(0, parse_table(form).bodies, {}), "0,1.5,-2,3,4,5,6,7\n") << form;
  }
}

TEST(Tables, SayWhatTheyAssumed) {
  const BodyTable table = parse_table("x,y,weight\n1,2,9\n");
  EXPECT_EQ(format_rows(0, table.bodies, table.ids), "0,1,2,0,0,0,0,1\n");
  ASSERT_EQ(table.notes.size(), 3U);
  EXPECT_TRUE(contains(table.notes[0], "z, vx, vy, vz"));
  EXPECT_TRUE(contains(table.notes[2], "'weight'"));
  EXPECT_TRUE(contains(parse_table("name,x,y\n#1,0,0\nb,1,1\n").notes.back(), "as comments: 1"));
}

TEST(Tables, AreRefusedWithTheLineAndTheCause) {
  const auto error = [](const std::string& text) { return error_of<InputError>([&] { parse_table(text); }); };
  EXPECT_TRUE(contains(error(""), "no rows"));
  EXPECT_TRUE(contains(error("x,y,z\n"), "no bodies"));
  EXPECT_TRUE(contains(error("1,2,3,4\n5,6,7,8\n"), "first row is '1,2,3,4'"));
  EXPECT_TRUE(contains(error("x,y,z\n1,2,3\n\n1,2\n"), "line 4: the header has 3 cells, and this row 2"));
  EXPECT_TRUE(contains(error("x,y,z\n1,5,2,5,3\n"), "this row 5"));
  EXPECT_TRUE(contains(error("x,y,z\n1,nan,3\n"), "line 2: 'nan' in column 'y'"));
  EXPECT_TRUE(contains(error("x,y,z\n1,,3\n"), "line 2: '' in column 'y'"));
  EXPECT_TRUE(contains(error("x,y,z\n1,2,1e999\n"), "not a finite number"));
  EXPECT_TRUE(contains(error("x,y\n#N/A,2\n"), "'#N/A' in column 'x'"));
  EXPECT_TRUE(contains(error("x,y,m\n1,2,-3\n"), "negative"));
  EXPECT_TRUE(contains(error("x,y,m,mass\n1,2,3,4\n"), "two columns both mean mass"));
  EXPECT_TRUE(contains(error("x;y\n1,234;2.5\n"), "mixes decimal commas"));
  EXPECT_TRUE(contains(error(std::string("ab\0c", 4)), "binary"));
}

TEST(Tables, ReadBackExactlyWhatWasWritten) {
  Random random(3, 0, 0);
  const auto number = [&] { return random.bell<double>() * std::pow(10.0, random.between(-200.0, 200.0)); };
  std::vector<Body> bodies;
  std::vector<std::int64_t> ids;
  for (std::int64_t i = 0; i < 300; ++i) {
    bodies.push_back({{number(), number(), number()}, {number(), number(), number()}, std::abs(number())});
    ids.push_back(9'007'199'254'740'993 - 7 * i);
  }
  const BodyTable table = parse_table(std::string(table_header) + format_rows(0, bodies, ids));
  EXPECT_EQ(table.ids, ids);
  ASSERT_EQ(table.bodies.size(), bodies.size());
  for (std::size_t i = 0; i < bodies.size(); ++i) {
    EXPECT_EQ(table.bodies[i].position.y, bodies[i].position.y);
    EXPECT_EQ(table.bodies[i].velocity.z, bodies[i].velocity.z);
    EXPECT_EQ(table.bodies[i].mass, bodies[i].mass);
  }
}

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

TEST(SceneFiles, AreRefusedWithTheLineAndTheKey) {
  const auto error = [](const std::string& text) {
    return error_of<InputError>([&] { parse_scene("test", "format = 1\nmodel = 'nbody'\n" + text); });
  };
  EXPECT_TRUE(contains(error("[[source]]\nraduis = 2\n"), "line 4: raduis: unknown key"));
  EXPECT_TRUE(contains(error("[[source]]\ncentre = [1, 2]\n"), "line 4: centre: expected three numbers"));
  EXPECT_TRUE(contains(error("[[source"), "line 3"));
  EXPECT_TRUE(contains(error(""), "either sources or bodies"));
}

}  // namespace
}  // namespace motes::test
