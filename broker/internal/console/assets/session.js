import { period } from "./format.js";

/** The broker's latest pulse, and its status. The shell keeps them current. */
export const session = { pulse: null, status: null, receivedAt: 0 };

/** Gives the time by the broker's clock, which tests can advance. */
export const brokerTime = () => Date.parse(session.pulse.Clock) + Date.now() - session.receivedAt;

/** Gives the real time where the broker runs, which may not agree with this machine. */
export const realTime = () => brokerTime() - session.pulse.Ahead;

export function ago(time, clock = realTime) {
  const passed = clock() - new Date(time);
  return passed < 5000 ? "just now" : `${period(passed, 1)} ago`;
}

/** Gives the address for Kafka clients, or "" if the broker has no such listener. */
export const bootstrap = () => reachable(session.status.kafka || session.status.kafka_tls || "");

const loopback = /(?<=^|\/\/)(127(\.\d+){3}|\[::1\])(?=:|$)/;

/** The broker's addresses are for its own machine. On another, this puts in the host that the browser reached. */
export const reachable = (address, host = location.hostname) => (host === "localhost" || loopback.test(host) ? address : address.replace(loopback, () => host));
