// Plants a rumor, runs three minutes of frames, and prints each NPC who hears it.
//
//   cargo build --release
//   LD_LIBRARY_PATH=target/release dotnet run --project examples/csharp
using System;
using Townsfolk;

using var world = World.Open(("scenario", "town"), ("set", Json.Of(("npcs", 200))));
world.On("learn", learn =>
{
    if (learn["text"].Text == "Wolves!")
        Console.WriteLine($"{learn["npc"]["name"].Text} hears Wolves! from {learn["from"]["name"].Text ?? "nobody"}");
});
world.Call("subscribe", ("everyone", true), ("feeds", new[] { "learn" }));
world.Call("raise", ("text", "Wolves!"), ("witnesses", new[] { "guard 1" }), ("tags", Json.Of(("everyone", 300))));

// In Unity this is Update, and in Godot _Process.
for (int frame = 0; frame < 180 * 50; frame++) world.Advance(0.02);

byte[] save = world.Save();
world.Skip(10);
world.Load(save);
Console.WriteLine(world.Call("digest").Text);
