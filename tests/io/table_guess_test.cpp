// No row or column of a table is dropped, invented or reassigned on a guess.
#include "sim/io/table_layout.hpp"
#include "tests/support/files.hpp"

namespace motes::test {
namespace {

// "x y;" per body.
std::string points_of(const std::string& text, const std::string& columns = "") {
  std::string points;
  const OpenedFile opened = open_bytes(text, columns);
  for (const Body& body : opened.scene->physics.bodies)
    points += fmt::format("{} {};", body.position.x, body.position.y);
  return points;
}

std::string assumed(const std::string& text, const std::string& columns = "") {
  return assumptions_of(open_bytes(text, columns));
}

TEST(TableColumns, AreNumberedFromZeroOrOneAsTheWholeSetShows) {
  for (const char* header :
       {"x,y,z,velocity_1,velocity_2,velocity_3,m", "pos_1,pos_2,pos_3,vel.1,vel.2,vel.3,m",
        "Points:0,Points:1,Points:2,Vel:0,Vel:1,Vel:2,m",
        "pos[0] [m],pos[1] [m],pos[2] [m],vel(1),vel(2),vel(3),m",
        "coords_x,coords_y,coords_z,v[x],v[y],v[z],M_sun"}) {
    const OpenedFile opened = open_bytes(std::string(header) + "\n1,2,3,4,5,6,7\n");
    EXPECT_EQ(listed(opened), "1 2 3 4 5 6 7;") << header;
    EXPECT_EQ(assumptions_of(opened), "") << header;
  }
  EXPECT_EQ(listed(open_bytes("vel3,vel1,vel2,x,y,z\n6,4,5,1,2,3\n")), "1 2 3 4 5 6 1;");
  EXPECT_TRUE(contains(assumed("x,y,z,v1,v2,v3\n1,2,3,4,5,6\n"), "taken as vx, vy, vz"));
  EXPECT_EQ(listed(open_bytes("x,y,z,V4,V5,V6\n1,2,3,4,5,6\n")), "1 2 3 0 0 0 1;");
  EXPECT_EQ(listed(open_bytes("x,y,velocity_1\n1,2,3\n")), "1 2 0 0 0 0 1;");
  for (const char* text : {"x,y,z,vel_1,vel_2\n1,2,3,4,5\n", "x,y,vel0,vel1,vel2,vel3\n1,2,3,4,5,6\n"}) {
    EXPECT_THROW(open_bytes(text), AmbiguousColumns) << text;
    EXPECT_TRUE(contains(refusal_of(text), "line 1: it is not clear which axes"));
  }
}

TEST(TableColumns, ThatOnlyResembleAKnownNameAreNotUsed) {
  for (const std::string name : {"\u03c3_m", "\u0394m", "m\u00b2", "m_\u03bb", "m/s", "m_km", "m [mag]",
                                 "m (km)", "\u534a\u5f84_m", "\u03c3_z", "\u0394vx"}) {
    const OpenedFile opened = open_bytes("x,y," + name + "\n1,2,3\n");
    EXPECT_EQ(listed(opened), "1 2 0 0 0 0 1;") << name;
    EXPECT_TRUE(contains(assumptions_of(opened), "not used: '" + name));
  }
  for (const std::string header : {"x,y,\u0394x,M\u2609", "x_\u00b5m,y_\xB5m,a,m\u00a0",
                                   "x\u5750\u6807,y\u5750\u6807,a,mass", "x,y,x\u00b2,m"})
    EXPECT_EQ(listed(open_bytes(header + "\n1,2,3,4\n")), "1 2 0 0 0 0 4;") << header;
  EXPECT_TRUE(contains(assumed("x,y,z,vx,vy,vz,m_kg,m_Msun\n1,2,3,4,5,6,7,8\n"), "not used: 'm_Msun'"));
}

TEST(TableHeaders, OfColumnNumbersAreNotBodies) {
  EXPECT_EQ(points_of("0,1,2\n5.0,6.0,7.0\n"), "5 6;");
  EXPECT_TRUE(contains(assumed("0,1,2\n5.0,6.0,7.0\n"), "line 1, '0,1,2', is taken as a header"));
  EXPECT_EQ(points_of(",0,1\n0,5,6\n1,7,8\n", "_,x,y"), "5 6;7 8;");
  EXPECT_EQ(points_of("0,1,mass\n5,6,1\n", "x,y,m"), "5 6;");
  EXPECT_EQ(points_of("\"1\",\"2\",\"3\"\n5,6,7\n"), "5 6;");
  EXPECT_EQ(points_of("0,1,2\n3,4,5\n"), "0 1;3 4;");
  EXPECT_TRUE(contains(assumed("0,1,2\n3,4,5\n"), "line 1, '0,1,2', is read as a body"));
  EXPECT_EQ(points_of("0.0,1,2\n3.5,4.5,5.5\n"), "0 1;3.5 4.5;");
  EXPECT_EQ(points_of("1,2,3\n4.5,5.5,6.5\n"), "1 2;4.5 5.5;");
}

TEST(TableHeaders, MayLackANameForTheRowNames) {
  for (const char* text : {"\"x\" \"y\"\n\"1\" 0.5 2\n\"7\" 3 4\n", "x\ty\n1\t0.5\t2\n2\t3\t4\n",
                           "x,y\nSun,0.5,2\nEarth,3,4\n", "     x  y\n0  0.5  2\n1  3.0  4\n",
                           "name x y\nr1 a 0.5 2\nr2 b 3 4\n", "\"\",\"x\",\"y\"\n\"1\",0.5,2\n\"2\",3,4\n"}) {
    EXPECT_EQ(points_of(text), "0.5 2;3 4;") << text;
  }
  // In these the last column may be the one without a name.
  for (const char* text : {"x,y\n0,0,5\n1,0,5\n", "x y\n0.5 2 9\n3 4 9\n", "name x y\na 0.5 2 9\nb 3 4 9\n",
                           "id x y\n1 0.5 2 9\n2 3 4 9\n"})
    EXPECT_TRUE(contains(refusal_of(text), "--columns")) << text;
}

TEST(TableHeaders, MayBePaddedWithTabs) {
  for (const char* text :
       {"#x_[pc]\t\t\ty_[pc]\t\tz\n1\t2\t0\n3\t4\t0\n", "x [pc]\t\ty [pc]\tname\n1\t2\tthe sun\n3\t4\tb\n",
        "x\t\ty\n1\t\t2\n3\t4\n", "x\ty\n1\t\t2\n3\t\t4\n", "x\t\ty\n1\t9\t2\n3\t9\t4\n"}) {
    EXPECT_EQ(points_of(text), "1 2;3 4;") << text;
  }
  EXPECT_TRUE(contains(refusal_of("x\ty\tz\tm\n1\t\t3\t4\n"), "'' in column 'y'"));
  EXPECT_TRUE(contains(refusal_of("\tx\ty\n0\t1\t2\n1\t3\t\n"), "'' in column 'y'"));
}

TEST(TableHeaders, MayFollowLabelledMetadata) {
  for (const char* above : {"Time [s];Np;Nfluid\n0.25;2;2\n\n", "step,n\n100,2\n", "box 10 10 10\n"}) {
    const std::string text = std::string(above) + "x;y;z\n1;2;0\n3;4;0\n";
    EXPECT_EQ(points_of(text), "1 2;3 4;") << above;
    EXPECT_TRUE(contains(assumed(text), "not read as bodies: 1"));
  }
  EXPECT_TRUE(contains(refusal_of("a,1,2\nname,x,y\nb,3,4\n"), "line 1: 'a,1,2' is neither"));
  EXPECT_TRUE(contains(assumed("x,y\n1,2\nx,y\n3,4\n"), "repeats of the header: 1, from line 3"));
}

TEST(TableRows, AreSummariesOnlyIfTheirNumbersSaySo) {
  for (const char* text :
       {"n,x,y\na,1,2\nb,3,4\nTotal,4,6\n", "n,x,y\na,1,2\nb,3,4\nSum,4,6\nAverage:,2.001,3\n",
        "n,x,y\nTotal,4,6\na,1,2\nb,3,4\n",
        "n,x,y\na,1,2\nSubtotal,1,2\nb,3,4\nSubtotal,3,4\nGrand total,4,6\n",
        "id,x,y,m\n1,1,2,1\n2,3,4,1\nTotal,,,2\n", "n,x,y,m\na,1,2,1\nb,3,4,3\nTotal,2.5,3.5,4\n",
        "x,y,n\n1,2,a\n3,4,b\n4,6,total\n"}) {
    EXPECT_EQ(points_of(text), "1 2;3 4;") << text;
    EXPECT_TRUE(contains(assumed(text), "skipped as totals or averages"));
  }
  EXPECT_EQ(points_of("x,y,size\n0,0,small\n1,0,average\n2,0,large\n"), "0 0;1 0;2 0;");
  EXPECT_EQ(points_of("size,x,y\nsmall,0,0\naverage,1,0\nlarge,2,0\n"), "0 0;1 0;2 0;");
  EXPECT_EQ(points_of("x,y,size\n0,0,small\n2,0,large\n1,0,average\n"), "0 0;2 0;1 0;");
  EXPECT_EQ(points_of("n,x,y\na,1,2\nSum,7,9\n"), "1 2;7 9;");
  EXPECT_TRUE(contains(assumed("n,x,y\na,1,2\nSum,7,9\n"), "read as bodies: 1, from line 3"));
  EXPECT_TRUE(contains(refusal_of("x,y,size\n0,0,small\n1,,average\n"), "line 3: '' in column 'y'"));
}

TEST(TableRows, MayStartWithAColourOrANumberSign) {
  for (const char* text :
       {"c,x,y\n#ff0000,1,2\nblue,3,4\n", "c x y\n#123456 1 2\n#00FF00AA 3 4\n",
        "colour,x,y\n#f00,1,2\n#abc,3,4\n", "rank,x,y\n#1,1,2\n#2,3,4\n", "n,x,y\n\"#a\",1,2\nb,3,4\n"}) {
    EXPECT_EQ(points_of(text), "1 2;3 4;") << text;
  }
  EXPECT_EQ(points_of("#ff0000,1,2\n#00ff00,3,4\n", "_,x,y"), "1 2;3 4;");
  for (const char* text : {"n,x,y\na,1,2\n#Pluto,3,4\n", "x y\n1 2\n# 3 4\n", "n,x,y\n1,1,2\n#100000,3,4\n"}) {
    EXPECT_EQ(points_of(text), "1 2;") << text;
    EXPECT_TRUE(contains(assumed(text), "skipped as comments: 1, from line 3"));
  }
}

TEST(TableNumbers, ThatMayHaveThousandsSeparatorsAreNeverReadSilently) {
  for (const char* text : {"x\ty\n1,000\t500\n", "x y\n1,000 -2,500\n", "x;y\n1,000;500\n"})
    EXPECT_TRUE(contains(refusal_of(text), "line 2: '1,000' is ambiguous")) << text;
  EXPECT_TRUE(contains(assumed("id;x;y\n1;1,250;2,500\n"), "it is read as 1.250"));
  EXPECT_TRUE(contains(assumed("x;y\n1.250;500\n"), "1250 if it is a thousands separator"));
  EXPECT_TRUE(contains(refusal_of("x,y\n\"1,000\",2\n"), "no thousands separator"));
  // One number settles it, even far beyond the rows from which the layout is detected.
  std::string rows = "x\ty\n";
  for (int i = 0; i < 300; ++i) rows += "1,250\t2\n";
  EXPECT_THROW(open_bytes(rows), InputError);
  EXPECT_TRUE(points_of(rows + "0,125\t2\n").starts_with("1.25 2;"));
  EXPECT_FALSE(contains(assumed("x y\n1.250 500\n"), "ambiguous"));
}

TEST(TableNumbers, ThatAreMissingCanBeSkippedButOtherTextCannot) {
  for (const std::string cell : {"", "NA", "NaN", "-Inf", "#N/A", "null", "1e999", "-1.#IND", "*****"}) {
    const std::string text = fmt::format("x,y,id\n{0},{0},{0}\n{0},2,\n3,4,9\n", cell);
    EXPECT_TRUE(contains(refusal_of(text), "--skip-invalid")) << cell;
    const OpenedFile opened = open_skipping_invalid(text);
    EXPECT_EQ(listed(opened), "3 4 0 0 0 0 1;") << cell;
    EXPECT_EQ(opened.scene->origin.ids, std::vector<std::int64_t>{9});
  }
  EXPECT_EQ(listed(open_skipping_invalid("2\nNA NA NA\n3 4 5\n")), "3 4 5 0 0 0 1;");
  EXPECT_THROW(open_skipping_invalid("x,y\n1,2 km\n3,4\n"), InputError);
}

}  // namespace
}  // namespace motes::test
