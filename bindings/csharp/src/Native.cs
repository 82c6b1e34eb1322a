#nullable enable
using System;
using System.Runtime.InteropServices;
using Microsoft.Win32.SafeHandles;

namespace Townsfolk
{
    /// <summary>A world of the C library, which is closed exactly once.</summary>
    internal sealed class Handle : SafeHandleZeroOrMinusOneIsInvalid
    {
        public Handle() : base(true) { }

        protected override bool ReleaseHandle()
        {
            Native.townsfolk_close(handle);
            return true;
        }
    }

    /// <summary>The functions of townsfolk.h.</summary>
    internal static class Native
    {
        private const string Library = "townsfolk_c";
        private const CallingConvention C = CallingConvention.Cdecl;
        private const UnmanagedType Utf8 = UnmanagedType.LPUTF8Str;

        [DllImport(Library, CallingConvention = C)]
        public static extern IntPtr townsfolk_error();

        [DllImport(Library, CallingConvention = C)]
        public static extern Handle townsfolk_open([MarshalAs(Utf8)] string options);

        [DllImport(Library, CallingConvention = C)]
        public static extern void townsfolk_close(IntPtr world);

        [DllImport(Library, CallingConvention = C)]
        [return: MarshalAs(UnmanagedType.I1)]
        public static extern bool townsfolk_advance(Handle world, double seconds);

        [DllImport(Library, CallingConvention = C)]
        public static extern IntPtr townsfolk_call(Handle world, [MarshalAs(Utf8)] string command);

        [DllImport(Library, CallingConvention = C)]
        [return: MarshalAs(UnmanagedType.I1)]
        public static extern bool townsfolk_send(Handle world, [MarshalAs(Utf8)] string command);

        [DllImport(Library, CallingConvention = C)]
        public static extern IntPtr townsfolk_poll(Handle world);

        [DllImport(Library, CallingConvention = C)]
        public static extern IntPtr townsfolk_save(Handle world, out UIntPtr length);

        [DllImport(Library, CallingConvention = C)]
        public static extern IntPtr townsfolk_load(Handle world, byte[] bytes, UIntPtr length);
    }
}
