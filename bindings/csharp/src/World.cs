#nullable enable
using System;
using System.Collections.Generic;
using System.Linq;
using System.Runtime.InteropServices;
using System.Threading.Tasks;

namespace Townsfolk
{
    /// <summary>
    /// A world of NPCs. Use it from one thread. Listeners run, and tasks complete, on that thread within
    /// <see cref="Advance"/>. Disposing of it joins its threads.
    /// </summary>
    public sealed class World : IDisposable
    {
        private readonly Handle handle;
        private readonly Dictionary<string, Action<Json>> listeners = new Dictionary<string, Action<Json>>();
        private readonly Dictionary<long, TaskCompletionSource<Json>> waiting = new Dictionary<long, TaskCompletionSource<Json>>();
        private long lastId;

        private World(Handle handle) => this.handle = handle;

        /// <summary>
        /// Opens a world. The options are <c>scenario</c> (a file or a built-in) or <c>text</c>; <c>set</c>; <c>threads</c>;
        /// <c>folder</c>; and <c>background</c>, with which <see cref="Advance"/> and <see cref="Send"/> never wait.
        /// </summary>
        public static World Open(params (string Key, object? Value)[] options)
        {
            var handle = Native.townsfolk_open(Json.Of(options).ToString());
            Check(!handle.IsInvalid);
            return new World(handle);
        }

        /// <summary>Calls a listener for each message of a type, such as <c>learn</c>, <c>line</c> or <c>wish</c>.</summary>
        public void On(string type, Action<Json> listener) => listeners[type] = listeners.GetValueOrDefault(type) + listener;

        /// <summary>Lets real time pass, and hands out the messages that have come. Call it once a frame.</summary>
        public void Advance(double seconds)
        {
            Check(Native.townsfolk_advance(handle, seconds));
            // A listener may dispose of the world.
            while (!handle.IsClosed && Marshal.PtrToStringUTF8(Native.townsfolk_poll(handle)) is string text)
            {
                var message = Json.Parse(text);
                if (!waiting.Remove((long)message["id"].Number, out var task))
                    listeners.GetValueOrDefault(message["type"].Text!)?.Invoke(message);
                else if (Refusal(message) is Exception refusal)
                    task.SetException(refusal);
                else
                    task.SetResult(message["value"]);
            }
        }

        /// <summary>Does a command, waits for it, and gives its value.</summary>
        public Json Call(string type, params (string Key, object? Value)[] fields) =>
            Value(Native.townsfolk_call(handle, Command(type, fields)));

        /// <summary>Hands a command in. Its task completes within a later <see cref="Advance"/>.</summary>
        public Task<Json> Send(string type, params (string Key, object? Value)[] fields)
        {
            Check(Native.townsfolk_send(handle, Command(type, fields)));
            return (waiting[lastId] = new TaskCompletionSource<Json>()).Task;
        }

        /// <summary>Whether an NPC believes a fact of the event, the deed or the exchange of this name.</summary>
        public bool Knows(string npc, string fact) => !Call("knows", ("npc", npc), ("fact", fact)).IsNull;

        /// <summary>What an NPC thinks of a person, from -1 to 1.</summary>
        public double Opinion(string npc, string of) => Call("opinion", ("npc", npc), ("of", of))["score"].Number;

        /// <summary>The news that an NPC would most like to tell someone, or a stranger, if it has any.</summary>
        public string? BestRumor(string npc, string? to = null) => Call("best_rumor", ("npc", npc), ("to", to))["text"].Text;

        /// <summary>Runs for so many simulated seconds as fast as it can, and waits for that.</summary>
        public void Skip(double seconds) => Call("skip", ("seconds", seconds));

        /// <summary>The world as bytes.</summary>
        public byte[] Save()
        {
            var start = Native.townsfolk_save(handle, out var length);
            Check(start != IntPtr.Zero);
            var bytes = new byte[checked((int)length.ToUInt64())];
            Marshal.Copy(start, bytes, 0, bytes.Length);
            GC.KeepAlive(this);
            return bytes;
        }

        /// <summary>Goes on from a save. If the scenario has been edited since, it gives what was added and removed.</summary>
        public Json Load(byte[] save) => Value(Native.townsfolk_load(handle, save, (UIntPtr)save.Length));

        /// <summary>Joins the world's threads, and cancels the tasks that still wait.</summary>
        public void Dispose()
        {
            handle.Dispose();
            foreach (var task in waiting.Values.ToList()) task.TrySetCanceled();
        }

        private string Command(string type, (string, object?)[] fields) =>
            Json.Of(fields.Append(("type", type)).Append(("id", ++lastId)).ToArray()).ToString();

        private Json Value(IntPtr answer)
        {
            Check(answer != IntPtr.Zero);
            var message = Json.Parse(Marshal.PtrToStringUTF8(answer));
            // The world owns those bytes.
            GC.KeepAlive(this);
            return Refusal(message) is Exception refusal ? throw refusal : message["value"];
        }

        private static Exception? Refusal(Json message) =>
            message["type"].Text == "error" ? new TownsfolkException(message["code"].Text, message["message"].Text) : null;

        private static void Check(bool hasWorked)
        {
            if (!hasWorked) throw new TownsfolkException(null, Marshal.PtrToStringUTF8(Native.townsfolk_error()));
        }
    }
}
