// The library as a game uses it. A check that fails throws.
using System;
using System.Globalization;
using System.Linq;
using System.Runtime.CompilerServices;
using System.Threading;
using Townsfolk;

static void Check(bool holds, [CallerArgumentExpression("holds")] string claim = "")
{
    if (!holds) throw new Exception($"not so: {claim}");
}

static TownsfolkException Refusal(Action action)
{
    try { action(); }
    catch (TownsfolkException refusal) { return refusal; }
    throw new Exception("it was not refused");
}

// A decimal comma must not reach the wire.
CultureInfo.CurrentCulture = new CultureInfo("") { NumberFormat = { NumberDecimalSeparator = "," } };

const string Room = """
    space.size = [20, 20]
    npc = [{ name = "Zoë 雪", at = [5, 5], movement = "stand" }, { name = "Bob", at = [15, 15], movement = "stand" }]
    event = [{ name = "fire", text = "The mill is on fire", to = "Bob", time = "5s" }]
    """;
const string Zoe = "Zoë 雪", Words = " \"Wolves\" <b>&amp; 🐺 \\ ";

using (var world = World.Open(("text", Room)))
{
    Check(!world.Knows("Bob", "fire") && world.BestRumor("Bob") == null);
    byte[] early = world.Save();
    world.Skip(6.5);
    Check(world.Knows("Bob", "fire") && world.BestRumor("Bob", Zoe) == "The mill is on fire");
    Check(world.Load(early).IsNull && !world.Knows("Bob", "fire"));
    Check(Refusal(() => world.Load(early[..40])).Code == "invalid");

    world.Call("adjust", ("npc", "Bob"), ("ties", Json.Of((Zoe, -62.5f))));
    world.Call("spawn", ("name", Words.Trim()), ("at", new[] { 2.25, 3.5 }));
    Check(world.Opinion("Bob", Zoe) < 0);
    var ties = world.Call("mind", ("npc", "Bob"))["ties"];
    Check(ties.Keys.SequenceEqual(new[] { Zoe }) && Math.Round(ties[Zoe]["level"].Number) is -62 or -63);
    var found = world.Call("find", ("npc", Words.Trim()));
    Check(found["name"].Text == Words.Trim() && found["at"].Items.Select(along => along.Number).SequenceEqual(new[] { 2.25, 3.5 }));
    Check(world.Call("find", ("npc", found["id"]))["at"][1].Number == 3.5 && found["none"]["deeper"][3].IsNull);
    Check(Json.Parse(Json.Of(("a key", Words), ("yes", true)).ToString()) is var copy && copy["a key"].Text == Words && copy["yes"].IsTrue);
    Check(Refusal(() => world.Knows("Rob", "fire")).Message.Contains("Rob"));
}
Check(Refusal(() => World.Open(("text", "spcae = 1"))).Message.Contains("did you mean `space`"));

var apart = World.Open(("text", Room), ("background", true));
var (learnt, caller) = (0, Environment.CurrentManagedThreadId);
apart.On("learn", _ => learnt += Environment.CurrentManagedThreadId == caller ? 1 : 100);
var (subscribed, refused) = (apart.Send("subscribe", ("everyone", true)), apart.Send("find", ("npc", "Rob")));
var stepped = apart.Send("step", ("ticks", 60));
for (; !stepped.IsCompleted; Thread.Yield()) apart.Advance(0);
Check(subscribed.IsCompletedSuccessfully && refused.Exception?.InnerException is TownsfolkException { Code: "invalid" } && learnt == 1);
var pending = apart.Send("ping");
apart.Dispose();
Check(pending.IsCanceled);
try { apart.Advance(1); Check(false); } catch (ObjectDisposedException) { }
Console.WriteLine("All hold.");
