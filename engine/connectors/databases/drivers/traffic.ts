import type { Socket } from "node:net";

/** The bytes that a socket has received, and those that it has handed to the system. */
export const trafficOf = (socket: Socket) => socket.bytesRead + socket.bytesWritten - socket.writableLength;
