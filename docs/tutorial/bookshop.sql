-- The database of a small bookshop. Every person and order is made up.

CREATE TABLE towns (
    id INTEGER PRIMARY KEY,
    name VARCHAR(60) NOT NULL
);

CREATE TABLE addresses (
    id INTEGER PRIMARY KEY,
    postcode VARCHAR(10) NOT NULL,
    town_id INTEGER NOT NULL REFERENCES towns (id)
);

CREATE TABLE customers (
    id INTEGER PRIMARY KEY,
    first_name VARCHAR(40) NOT NULL,
    last_name VARCHAR(40) NOT NULL,
    email VARCHAR(120),
    billing_address_id INTEGER REFERENCES addresses (id),
    shipping_address_id INTEGER REFERENCES addresses (id)
);

CREATE TABLE orders (
    id INTEGER PRIMARY KEY,
    customer_id INTEGER NOT NULL REFERENCES customers (id),
    placed_on DATE NOT NULL,
    total NUMERIC(8, 2) NOT NULL,
    gift_message VARCHAR(200)
);

INSERT INTO towns VALUES (1, 'Leeds'), (2, 'York'), (3, 'Bath');

INSERT INTO addresses VALUES (1, 'LS1 4AP', 1), (2, 'YO1 7HH', 2), (3, 'BA1 1LT', 3);

INSERT INTO customers VALUES
    (1, 'Mira', 'Holt', 'mira@example.com', 1, 2),
    (2, 'Tomas', 'Reed', 'tomas@example.org', 3, 3),
    (3, 'Ines', 'Vale', NULL, NULL, NULL);

INSERT INTO orders VALUES
    (101, 1, '2025-03-02', 18.50, NULL),
    (102, 1, '2025-04-11', 42.00, 'Happy birthday'),
    (103, 2, '2025-04-19', 9.25, NULL);
