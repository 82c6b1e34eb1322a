use crate::desk::*;

const TIES: &str = "duration = 0\n[ties]\nfile = 'data'\n";

fn starting(scenario: &str, graph: &str) -> Vec<String> {
    let scenario = with_file(scenario, graph).unwrap_or_else(|problem| panic!("{graph}\n{problem}"));
    ties(&scenario, &mut run(&scenario))
}

const GML: &str = r#"# A comment
Creator "someone [else]"
graph [ directed 0
  node [ id 7 label "Cy" graphics [ x 1 id 9 ] camp "red &amp; gold" ]
  node [ id 3 label "Al" ] node [ id 4 label "Bo" ]
  edge [ source 3 target 4 ] edge [ target 7 source 4 weight 9 ]
]"#;

const GRAPHML: &str = r#"<?xml version="1.0"?><graphml xmlns="http://graphml.graphdrawing.org/xmlns">
<key id="d0" for="node" attr.name="name"/><key id="d1" for="node" attr.name="camp"/><key id="d2" for="edge" attr.name="level"/>
<graph edgedefault="undirected"><edge source="n3" target="n4"/>
<node id="n7"><data key="d0">Cy</data><data key="d1">red &amp; gold</data></node>
<node id="n3"><data key="d0"><![CDATA[Al]]></data></node><node id="n4"><data key="d0">Bo</data></node>
<edge source="n4" target="n7"><data key="d2">30</data></edge></graph></graphml>"#;

#[test]
fn every_format_gives_the_same_ties() {
    let lists = [
        "Al Bo\nBo Cy\n",
        "# friends\nCy\tBo\t1\r\nBo\tAl\t7\r\nAl\tBo\t2\r\n",
        "source,target\nAl,Bo\n\nBo,Cy\n",
        "Our club\nLevel;From;To\n30,0;Al;Bo\n;Bo;Cy\n",
        "person_1,person_2,weight\n\"Al\",Bo,3\nBo,Cy,1\n",
    ];
    for graph in lists.into_iter().chain([GML, GRAPHML]) {
        assert_eq!(starting(TIES, graph), ["Al Bo 30", "Bo Al 30", "Bo Cy 30", "Cy Bo 30"], "{graph}");
    }
    for graph in [GML, GRAPHML] {
        let scenario = with_file(TIES, graph).unwrap();
        let roster = &scenario.town().roster;
        assert_eq!(roster.trait_of(roster.find("Cy").unwrap(), "camp").as_deref(), Some("red & gold"));
    }
}

#[test]
fn an_enmity_is_never_read_as_a_friendship() {
    let by_default =
        GRAPHML.replace("attr.name=\"level\"/>", "attr.name=\"level\"><default>-60</default></key>");
    for graph in [
        "Al Bo {'weight': 2, 'level': -60}\nBo Cy {'weight': 1, 'x': 2}\n",
        "from,to,rank\nAl,Bo,Enemy\nBo,Cy,friend\n",
        "from,to,level\nAl,Bo,enemy\nBo,Cy,\n",
        &GML.replace("target 4", "target 4 level -60"),
        &by_default,
    ] {
        assert_eq!(starting(TIES, graph), ["Al Bo -60", "Bo Al -60", "Bo Cy 30", "Cy Bo 30"], "{graph}");
    }
    for graph in ["Al Bo 60\nBo Cy -60\n", "Al Bo {}\nBo Cy {'sign': -1}\n", "from,to,weight\nBo,Cy,-1\n"] {
        assert_refused(with_file(TIES, graph), &["data:2:1", "negative", "`level`"]);
    }
    assert!(with_file(TIES, "Al Bo 60\n").unwrap().notes()[0].contains("each tie starts at 30"));
    let gephi = "Source,Target,Type\nAl,Bo,Directed\nBo,Cy,Undirected\n";
    assert_eq!(starting(TIES, gephi), ["Al Bo 30", "Bo Cy 30", "Cy Bo 30"]);
}

#[test]
fn a_first_edge_is_not_taken_for_a_header() {
    assert_eq!(starting(TIES, "a b\nc d\n").len(), 4);
    assert_eq!(starting(TIES, "npc1 npc2\nnpc2 npc3\n").len(), 4);
    assert_eq!(starting(TIES, "npc1 npc2\nnpc3 npc4\n").len(), 4);
    assert_eq!(starting(TIES, "ego alter\n1 2\n2 3\n3 4\n").len(), 6);
}

#[test]
fn a_directed_edge_is_one_tie_and_an_npcs_own_ties_override_the_files() {
    assert_eq!(starting(TIES, &GML.replace("directed 0", "directed 1")), ["Al Bo 30", "Bo Cy 30"]);
    let npcs = "[[npc]]\nname = 'Al'\nties = { Bo = 'Arch Enemy', Cy = 'friend' }\n[[npc]]\nname = 'Bo'\n[[npc]]\nname = 'Cy'\nties = { Al = -3 }";
    let expected = ["Al Bo -90", "Al Cy 30", "Bo Cy 55", "Cy Al -3"];
    assert_eq!(
        starting(&format!("{TIES}directed = true\n{npcs}"), "from,to,level\nAl,Bo,5\nBo,Cy,55\n"),
        expected
    );
}

#[test]
fn on_a_graph_a_rumor_goes_one_edge_a_tick_and_npcs_talk_only_to_neighbours() {
    let path = "1 2\n2 3\n3 4\n8 9\n";
    let learnt =
        learning(&with_file("tick = '1s'\nspace.graph = 'data'\nspread.sources = [1]", path).unwrap());
    assert_eq!(
        learnt.iter().map(|one| (one.listener.as_str(), one.seconds)).collect::<Vec<_>>(),
        [("1", 0.0), ("2", 0.0), ("3", 1.0), ("4", 2.0)]
    );

    let scenario = with_file(
        "space.graph = 'data'\npreset = 'gossip'\nties.impressions = false\n[[event]]\nto = 1",
        path,
    )
    .unwrap();
    let mut world = run(&scenario);
    let pairs: Vec<String> = ties(&scenario, &mut world).iter().map(|tie| tie[..3].to_owned()).collect();
    assert_eq!(
        (pairs, reached(&mut world, "event-1")),
        (["1 2", "2 1", "2 3", "3 2", "3 4", "4 3", "8 9", "9 8"].map(String::from).into(), 4)
    );
}

#[test]
fn a_bad_graph_is_refused_at_its_place() {
    let named = format!("{TIES}[[npc]]\nname = 'Al'\n[[npc]]\nname = 'Bob'");
    assert_refused(with_file(&named, "Al Bob\nAl Bobb\n"), &["data:2:1", "`Bob`?"]);
    let cases: &[(&str, &[&str])] = &[
        ("1 2\n3\n4 5\n", &["data:2:1", "two people"]),
        ("from,to,level\nAl,Bo,101\n", &["data:2:1", "-100 to 100"]),
        ("\n", &["nobody"]),
        (&GML.replace("target 4", "target 5"), &["data:6:3", "`5`"]),
        (&GML[..GML.len() - 1], &["data:3:1", "never closed"]),
        (&GRAPHML[..GRAPHML.len() - 18], &["data:6:", "whole GraphML"]),
        (&GRAPHML.replace("</node>\n", "</nod>\n"), &["data:4:"]),
    ];
    cases.iter().for_each(|(graph, expected)| assert_refused(with_file(TIES, graph), expected));
    for whole in [GML, GRAPHML] {
        (whole.len() / 3..whole.len()).for_each(|cut| assert_refused(with_file(TIES, &whole[..cut]), &[]));
    }
}

#[test]
fn the_ends_are_found_under_any_header_and_beside_times() {
    for graph in [
        "character_a,character_b,weight\nAl,Bo,1\nBo,Cy,8\n",
        "ego,alter\nAl,Bo\nBo,Cy\n",
        ",who,whom,count\n0,Al,Bo,1\n1,Bo,Cy,2\n",
        "seconds,speaker,listener\n4,Al,Bo\n9,Bo,Cy\n",
        "seconds,npc,toward,level\n600,Al,Bo,30\n600,Bo,Cy,30\n",
    ] {
        assert_eq!(starting(TIES, graph), ["Al Bo 30", "Bo Al 30", "Bo Cy 30", "Cy Bo 30"], "{graph}");
    }
    let ring = |row: fn(usize, usize) -> String| (0..12).map(|at| row(at, (at + 1) % 12)).collect::<String>();
    let plain = starting(TIES, &ring(|a, b| format!("{a} {b}\n")));
    assert_eq!(starting(TIES, &ring(|a, b| format!("{} {a} {b}\n", 100 + 20 * a))), plain);
    assert_eq!(starting(TIES, &ring(|a, b| format!("{a} {b} {}\n", a + 1))), plain);
}

#[test]
fn what_is_no_edge_list_is_not_read_as_one() {
    let unknown: String = (0..12).map(|at| format!("p{at},p{}\n", at + 1)).collect();
    for (graph, cause) in [
        ("0 1 1 0\n1 0 0 0\n1 0 0 1\n0 0 1 0\n", "adjacency matrix"),
        (",0,1,2,3\n0,0,1,1,0\n1,1,0,0,0\n2,1,0,0,1\n3,0,0,1,0\n", "adjacency matrix"),
        ("0 1 2 3\n1 0 2\n2 0 1\n3 0\n", "adjacency list"),
        ("(0, 0) (1, 0) {}\n(0, 0) (0, 1) {}\n", "separators in them"),
        ("*Vertices 2\n1 a\n2 b\n*Edges\n1 2\n", "Pajek"),
        ("<?xml version='1.0'?>\n<gexf version='1.2'></gexf>", "GEXF"),
        ("seconds,npc,toward,level\n0,Al,Bo,30\n60,Al,Bo,-30\n", "several moments"),
        (&format!("who,whom\n{unknown}"), "may be a header"),
    ] {
        assert_refused(with_file(TIES, graph), &[cause]);
    }
}

#[test]
fn an_edge_list_is_read_as_people_and_pandas_save_it() {
    for graph in [
        "Name,Friend\nAl,Bo\nBo,Cy\n",
        "from,to\nAl,Bo\nfrom,to\nBo,Cy\n",
        "| from | to |\n|---|---|\n| Al | Bo |\n| Bo | Cy |\n",
    ] {
        assert_eq!(starting(TIES, graph), ["Al Bo 30", "Bo Al 30", "Bo Cy 30", "Cy Bo 30"], "{graph}");
    }
    assert_eq!(starting(TIES, "from,to\n1,2.0\n2,3.0\n"), starting(TIES, "1 2\n2 3\n"));
    assert_eq!(starting(TIES, "# tags\n#a,#b\n"), ["#a #b 30", "#b #a 30"]);
    assert_eq!(starting(TIES, "from,to,level\nAl,Bo,\u{2212}60\nBo,Al,40\n"), ["Al Bo -60", "Bo Al 40"]);
    assert_refused(with_file(TIES, "from,to\nAl,Bo\nBo,NA\n"), &["data:3:1", "two people"]);
    assert_refused(with_file(TIES, "from,to,relation\nAl,Bo,friend\nBo,Cy,Enemy\n"), &["data:3:1", "`rank`"]);
    assert_refused(with_file(TIES, format!("graph [ {}", "a [ ".repeat(99))), &["over 64 deep"]);
}
