/** An interface that a lower layer declares and a higher one implements. `setUpEngine` hands over the implementation. */
export class Provided<Service> {
  #service: Service | undefined;

  provide(service: Service): void {
    this.#service = service;
  }

  get(): Service {
    if (!this.#service) throw new Error("The engine is used before setUpEngine() has been called");
    return this.#service;
  }
}
